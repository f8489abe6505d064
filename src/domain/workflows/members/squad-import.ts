import type { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import type { Folder } from "../../../core/folder.ts";
import { digest } from "../../../core/id.ts";
import { checkSize, pastLimit } from "../../../core/limits.ts";
import { clip, quote } from "../../../core/text.ts";
import { setUniverse } from "../../casting/universe.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { enterDecision } from "../../knowledge/decisions/ledger.ts";
import { recordMemory } from "../../knowledge/memory/changes.ts";
import { findSkill, saveSkill } from "../../skills/skills.ts";
import type { squadImportView } from "../../squad/import-view.ts";
import { IMPORTER, importInbox } from "../../squad/inbox-import.ts";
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

/** Whether the team has never had this record: not by writing it, and not from an earlier import or another file. */
async function isNew(
  { tx, team }: TeamContext,
  table: "decisions" | "memories",
  id: string | undefined,
  texts: string[],
): Promise<boolean> {
  if (
    id &&
    (await tx.selectFrom(table).select("id").where("id", "=", id).where("team_id", "=", team.id).executeTakeFirst())
  )
    return false;
  const hash = digest([table, ...texts].join(" ").replace(/\s+/g, " "));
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
  }
  if (squad.universe && !context.team.universe)
    await setUniverse(context, findIn(readCatalog(context.settings).universes, squad.universe)?.id ?? squad.universe);
}

/** Adds what the team lacks, and changes nothing that it has. Decisions and memories arrive as legacy. */
export async function importSquad(context: TeamContext, workspace: Folder, squad: Squad): Promise<Adoption> {
  const adoption: Adoption = {
    members: [],
    reservedNames: [],
    decisions: 0,
    memories: 0,
    skills: 0,
    ...(await importInbox(context, workspace, squad.inbox)),
  };
  await adoptMembers(context, workspace, squad, adoption);
  for (const { id, agent, type, title, content, status, date } of squad.decisions) {
    if (!(await isNew(context, "decisions", id, [title, content]))) adoption.unchanged++;
    else {
      for (const [index, piece] of piecesOf(context, content).entries()) {
        const text = {
          title: index > 0 ? `${clip(title, 185)} (part ${index + 1})` : title,
          content: piece,
          rationale: null,
        };
        await enterDecision(context, {
          ...text,
          agent,
          type,
          status,
          created_at: date,
          provenance: "legacy",
          approved_by: null,
        });
        adoption.decisions++;
      }
    }
  }
  for (const { id, agent, type, content } of squad.memories) {
    if (!(await isNew(context, "memories", id, [agent, content]))) adoption.unchanged++;
    else {
      for (const piece of piecesOf(context, content)) {
        await recordMemory(context, IMPORTER, { scope: "agent", agent, type, content: piece });
        adoption.memories++;
      }
    }
  }
  for (const skill of squad.skills) {
    if (await findSkill(context, skill.name)) adoption.unchanged++;
    else {
      await saveSkill(context, skill);
      adoption.skills++;
    }
  }
  return adoption;
}
