import type { z } from "zod";
import { Refusal, StoreFailure } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import type { Folder } from "../../../core/folder.ts";
import { digest } from "../../../core/id.ts";
import { checkSize, pastLimit } from "../../../core/limits.ts";
import { clip, quote } from "../../../core/text.ts";
import { setUniverse } from "../../casting/universe.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { SliceRunner } from "../../kernel/slices.ts";
import { inSlices } from "../../kernel/slices.ts";
import { checkSuccessor, decisionsOf, enterDecision } from "../../knowledge/decisions/ledger.ts";
import { recordMemory } from "../../knowledge/memory/changes.ts";
import { findSkill, saveSkill } from "../../skills/skills.ts";
import type { squadImportView } from "../../squad/import-view.ts";
import { IMPORTER, importInbox } from "../../squad/inbox-import.ts";
import { idsOf, importedId } from "../../squad/record-marks.ts";
import type { FoundDecision } from "../../squad/record-parser.ts";
import type { Squad } from "../../squad/squad-folder.ts";
import { findIn, readCatalog } from "../../teams/catalog.ts";
import { activeMembers, findMember, isProjectMember } from "../../teams/members.ts";
import { isReserved } from "../../teams/system-agents.ts";
import { createMember } from "./enrolment.ts";

type Adoption = z.output<typeof squadImportView>;

/** Text in pieces that each fit a record, cut between lines where it can be. */
function piecesOf({ settings }: TeamContext, text: string): string[] {
  const pieces = [];
  const room = new Uint8Array(Math.max(settings.limits.message, 4));
  for (let start = 0; start < text.length; ) {
    const fits = text.slice(start, start + new TextEncoder().encodeInto(text.slice(start), room).read);
    const piece = start + fits.length < text.length ? fits.slice(0, fits.lastIndexOf("\n") + 1) || fits : fits;
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}

/** One import under way. A dry run rolls each slice back, so it remembers here what it has seen. */
interface Importing {
  adoption: Adoption;
  seen: Set<string>;
  /** The type under which each memory's text was first met. */
  types: Map<string, string>;
}

/** Whether the team has never had this record: not by writing it, and not from an earlier import or another file. */
async function isNew(
  { tx, team }: TeamContext,
  { seen }: Importing,
  table: "decisions" | "memories",
  id: string | undefined,
  texts: string[],
): Promise<boolean> {
  if (
    id &&
    (await tx
      .selectFrom(table)
      .select("id")
      .where("id", "in", idsOf(team.id, id))
      .where("team_id", "=", team.id)
      .executeTakeFirst())
  )
    return false;
  const hash = digest([table, ...texts].join(" ").replace(/\s+/g, " "));
  if (seen.has(hash)) return false;
  seen.add(hash);
  const added = tx
    .insertInto("imports")
    .values({ team_id: team.id, hash })
    .onConflict((conflict) => conflict.doNothing());
  return (await added.returning("hash").executeTakeFirst()) !== undefined;
}

async function adoptMembers(context: TeamContext, workspace: Folder, squad: Squad, adoption: Adoption): Promise<void> {
  const { limits } = context.settings;
  let room = limits.members - (await activeMembers(context)).filter(isProjectMember).length;
  for (const { name, roleTitle = "Member", isRetired, source, folder, charter: text } of squad.members) {
    if (isReserved(name) || (await findMember(context, name))) continue;
    const isFit = workspace.attempt(source, () => {
      if (!field.name.safeParse(name).success)
        throw new Refusal("invalid", `${quote(name)} cannot be a member's name.`);
      if (!isRetired && room-- <= 0) throw pastLimit(limits, "members", name);
      return true;
    });
    if (!isFit) continue;
    const charter = workspace.attempt(`${folder}/charter.md`, () => {
      checkSize(limits, "charter", "It", text);
      return text;
    });
    await createMember(
      context,
      { name, role_title: roleTitle, charter: charter ?? "", retired_at: isRetired ? context.now : null },
      "imported",
    );
    (isRetired ? adoption.reservedNames : adoption.members).push(name);
    if (!isRetired) adoption.charters.push({ name, roleTitle, content: charter ?? "" });
  }
  if (squad.universe && !context.team.universe)
    await setUniverse(context, findIn(readCatalog(context.settings).universes, squad.universe)?.id ?? squad.universe);
}

async function adoptDecision(context: TeamContext, importing: Importing, found: FoundDecision): Promise<void> {
  const { adoption } = importing;
  const { id, agent, type, title, content, rationale = null, status, date } = found;
  if (!(await isNew(context, importing, "decisions", id, [title, found.knownAs ?? content])))
    return void adoption.unchanged++;
  for (const [index, piece] of piecesOf(context, content).entries()) {
    const text =
      index > 0 ? { title: `${clip(title, 185)} (part ${index + 1})`, rationale: null } : { title, rationale };
    const standing = { status, created_at: date, provenance: "legacy", approved_by: null } as const;
    await enterDecision(context, {
      id: index === 0 ? importedId(context.team.id, id) : undefined,
      ...text,
      ...standing,
      content: piece,
      agent,
      type,
    });
    adoption.decisions++;
  }
}

async function adoptMemory(
  context: TeamContext,
  importing: Importing,
  found: Squad["memories"][number],
): Promise<void> {
  const { adoption, types } = importing;
  const { id, agent, content, type, scope = "agent" } = found;
  const [text, label] = [`${agent} ${content}`, `${scope} ${type}`];
  // A history and its archive may file one text differently. Two exported records that do are two memories.
  const isTwin = id !== undefined && (types.get(text) ?? label) !== label;
  if (id && !isTwin) types.set(text, label);
  if (!(await isNew(context, importing, "memories", id, isTwin ? [text, label] : [text])))
    return void adoption.unchanged++;
  for (const [index, piece] of piecesOf(context, content).entries()) {
    const ownId = index === 0 ? importedId(context.team.id, id) : undefined;
    await recordMemory(context, IMPORTER, { ...found, id: ownId, scope, content: piece });
    adoption.memories++;
  }
}

/** A successor may come later in the file than what it replaced, so these links are made last. */
async function linkSuccessor(context: TeamContext, found: FoundDecision): Promise<void> {
  const [id = "", successor = ""] = [found.id, found.supersededBy].map((exported) =>
    importedId(context.team.id, exported),
  );
  const decision = await decisionsOf(context).where("id", "=", id).where("revision", "=", 1).executeTakeFirst();
  if (!decision || decision.superseded_by) return;
  // A file may name a successor that it does not hold, or make a cycle.
  const isSound = await checkSuccessor(context, decision, successor).then(
    () => true,
    (error) => (error instanceof Refusal && !(error instanceof StoreFailure) ? false : Promise.reject(error)),
  );
  if (isSound)
    await context.tx.updateTable("decisions").set({ superseded_by: successor }).where("id", "=", id).execute();
}

/** Adds what the team lacks, and changes nothing that it has. Decisions and memories arrive as legacy. */
export async function importSquad(transaction: SliceRunner, workspace: Folder, squad: Squad): Promise<Adoption> {
  const inbox = await importInbox(transaction, workspace, squad.inbox);
  const adoption: Adoption = {
    members: [],
    charters: [],
    reservedNames: [],
    decisions: 0,
    memories: 0,
    skills: 0,
    ...inbox,
  };
  const importing: Importing = { adoption, seen: new Set(), types: new Map() };
  await transaction((context) => adoptMembers(context, workspace, squad, adoption));
  await inSlices(transaction, squad.decisions, (context, found) => adoptDecision(context, importing, found));
  const superseded = squad.decisions.filter(({ supersededBy }) => supersededBy);
  await inSlices(transaction, superseded, (context, found) => linkSuccessor(context, found));
  await inSlices(transaction, squad.memories, (context, found) => adoptMemory(context, importing, found));
  await inSlices(transaction, squad.skills, async (context, skill) => {
    if (await findSkill(context, skill.name)) return void adoption.unchanged++;
    await saveSkill(context, skill);
    adoption.skills++;
  });
  return adoption;
}
