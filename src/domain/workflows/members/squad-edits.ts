// Edits that somebody has made by hand to what the team already has. An import offers each, and takes only those accepted.

import { z } from "zod";
import { OPERATOR } from "../../../core/actor.ts";
import { digest } from "../../../core/id.ts";
import { checkSize } from "../../../core/limits.ts";
import { groupBy } from "../../../core/lists.ts";
import { quote } from "../../../core/text.ts";
import { textDiff } from "../../../core/text-diff.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { nextRevision } from "../../kernel/revision.ts";
import type { SliceRunner } from "../../kernel/slices.ts";
import { inSlices } from "../../kernel/slices.ts";
import type { Author } from "../../knowledge/authorship.ts";
import type { Decision } from "../../knowledge/decisions/ledger.ts";
import { decisionsOf, reviseDecision } from "../../knowledge/decisions/ledger.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import { editMemory } from "../../knowledge/memory/changes.ts";
import type { Memory } from "../../knowledge/memory/memories.ts";
import { exportsOf, noteExport } from "../../squad/exported-files.ts";
import { idsOf, spellControls, WHY } from "../../squad/record-marks.ts";
import type { Squad } from "../../squad/squad-folder.ts";
import { noteHistory } from "../../teams/member-history.ts";
import { charterOf, findMember, isProjectMember, updateMember } from "../../teams/members.ts";

export const editView = z.object({
  id: z.string().describe("Names exactly this change. `accept` takes it."),
  path: z.string(),
  about: z.string(),
  diff: z.string(),
  accepted: z.boolean(),
});

interface Edit {
  path: string;
  about: string;
  before: string;
  after: string;
  apply(): Promise<unknown>;
}

const OWNER: Author = { name: OPERATOR, provenance: "human" };

async function charterEdit(context: TeamContext, found: Squad["members"][number]): Promise<Edit | undefined> {
  const member = await findMember(context, found.name);
  if (!member || !isProjectMember(member) || !found.charter || found.isOwnCharter) return undefined;
  const { name } = member;
  const { content, own } = await charterOf(context, member);
  // The file begins with the profile's persona, which is not the member's own.
  const persona = content.slice(0, content.length - own.length).trim();
  const charter = found.charter.startsWith(persona) ? found.charter.slice(persona.length).trim() : found.charter;
  async function apply() {
    checkSize(context.settings.limits, "charter", "The charter", charter);
    await updateMember(context, name).set({ charter, revision: nextRevision }).execute();
    await noteHistory(context, name, "charter-edited", `Its charter was taken from ${found.charterPath}.`);
    context.emit("member.updated", { member: name });
  }
  return { path: found.charterPath, about: `The charter of ${name}`, before: own, after: charter, apply };
}

const decisionInWords = ({
  title,
  content,
  rationale,
}: {
  title: string;
  content: string;
  rationale?: string | null;
}) => `${title}\n\n${content.trim()}${rationale ? WHY + rationale : ""}`;

async function decisionEdit(context: TeamContext, found: Squad["decisions"][number]): Promise<Edit | undefined> {
  const { id, path, title, content, rationale = null } = found;
  const decision = await decisionsOf(context).where("id", "in", idsOf(context.team.id, id)).executeTakeFirst();
  if (!decision) return undefined;
  function apply() {
    screenOrRefuse(context, OWNER, "The decision", [content, rationale]);
    const approved_by = decision?.approved_by ? OPERATOR : undefined;
    return reviseDecision(context, decision as Decision, { title, content, rationale, approved_by });
  }
  return {
    path,
    about: `The decision ${quote(decision.title)}`,
    before: decisionInWords(decision),
    after: decisionInWords(found),
    apply,
  };
}

async function memoryEdit(
  context: TeamContext,
  { id, path, content }: Squad["memories"][number],
): Promise<Edit | undefined> {
  const shared = context.tx
    .selectFrom("memories")
    .selectAll()
    .where("scope", "!=", "private")
    .where("hold", "is", null);
  const memory = await shared
    .where("id", "in", idsOf(context.team.id, id))
    .where("team_id", "=", context.team.id)
    .executeTakeFirst();
  const apply = () => editMemory(context, OWNER, memory as Memory, { content });
  return memory && { path, about: `A memory of ${memory.agent}`, before: memory.content, after: content, apply };
}

/** Returns every edit that the folder holds, having applied those whose ids are in `accept`. */
export async function reviewEdits(transaction: SliceRunner, squad: Squad, accept: string[]) {
  const finders: ((context: TeamContext) => Promise<Edit | undefined>)[] = [
    ...squad.members.map((found) => (context: TeamContext) => charterEdit(context, found)),
    ...squad.decisions
      .filter(({ isEdited }) => isEdited)
      .map((found) => (context: TeamContext) => decisionEdit(context, found)),
    ...squad.memories
      .filter(({ isEdited }) => isEdited)
      .map((found) => (context: TeamContext) => memoryEdit(context, found)),
  ];
  const edits: z.output<typeof editView>[] = [];
  await inSlices(transaction, finders, async (context, find) => {
    const edit = await find(context);
    if (!edit) return;
    const { path, about } = edit;
    const [before, after] = [`${spellControls(edit.before).trim()}\n`, `${spellControls(edit.after).trim()}\n`];
    if (before === after) return;
    const id = digest(JSON.stringify([path, about, before, after])).slice(0, 12);
    const accepted = accept.includes(id);
    if (accepted) await edit.apply();
    edits.push({ id, path, about, diff: textDiff(path, before, after), accepted });
  });
  return edits;
}

/** An exported file whose edits have all been taken holds nothing that the team lacks, so the next export may rewrite it. */
export async function releaseEditedFiles(
  context: TeamContext,
  squad: Squad,
  edits: z.output<typeof editView>[],
): Promise<void> {
  const exported = await exportsOf(context);
  for (const [path, ofFile] of groupBy(edits, (edit) => edit.path)) {
    const hash = squad.hashes.get(path);
    if (hash && exported.has(path) && ofFile.every(({ accepted }) => accepted))
      await noteExport(context, path, hash, null);
  }
}
