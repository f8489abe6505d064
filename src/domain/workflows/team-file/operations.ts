import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { Folder } from "../../../core/folder.ts";
import { digest } from "../../../core/id.ts";
import { isWithin, realPath } from "../../../core/paths.ts";
import { nameKey } from "../../../core/text.ts";
import { TEAM_FILE } from "../../../core/vocabulary.ts";
import { findRepository } from "../../../workspace/git/repository.ts";
import { choiceView } from "../../access/model-choices.ts";
import type { HostContext, Services, Team } from "../../kernel/context.ts";
import { inOneTransaction, readOnlyContext, teamTransaction } from "../../kernel/context.ts";
import { owner, stepwiseHostOperation, stepwiseOperation } from "../../kernel/operation.ts";
import { workspaceFolder, workspacePath } from "../../teams/workspace.ts";
import { applyFile } from "./applying.ts";
import { changesFrom, changeView } from "./differences.ts";
import { proposalInput, proposeTeam } from "./proposal.ts";
import { readTeamFile } from "./reading.ts";
import { stateOf } from "./team-state.ts";
import { writtenOut } from "./writing.ts";

const workspace = field.text.describe(`The folder that holds ${TEAM_FILE}, as an absolute path on the host's machine.`);

const folderAt = ({ settings }: Pick<Services, "settings">, path: string) =>
  new Folder(workspacePath(settings, path), settings.limits);

function textOfFile(folder: Folder): string | undefined {
  try {
    return folder.text(TEAM_FILE);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.code, `${TEAM_FILE}: ${error.message}`).because(error) : error;
  }
}

const teamsIn = ({ tx }: HostContext, folder: string) =>
  tx
    .selectFrom("teams")
    .selectAll()
    .where("workspace", "=", folder)
    .where("archived_at", "is", null)
    .orderBy("key")
    .execute();

export const teamPropose = stepwiseHostOperation({
  name: "team_propose",
  description: `Look at a repository and propose a ${TEAM_FILE} for it. It changes nothing, and calls no model.`,
  allow: owner,
  reach: "direct",
  effect: "reads",
  input: z.object({ workspace, ...proposalInput.shape }),
  output: z.object({
    content: z.string(),
    notes: z.array(z.string()),
    name: z.string(),
    backend: field.backend,
    model: z.string().nullable(),
    setup: z.string().nullable(),
    check: z.string().nullable(),
    choices: z.array(choiceView).describe("What else the team could run on."),
    hasFile: z.boolean().describe("The folder has a file already, which team_apply takes."),
    teams: z.array(z.string()).describe("Those that work there already."),
  }),
  async run(services, { workspace: path, ...wishes }) {
    const [context, folder] = [readOnlyContext(services), folderAt(services, path)];
    await (await findRepository(services, folder.root)).repository.head();
    const teams = (await teamsIn(context, folder.root)).map(({ name }) => name);
    return { ...(await proposeTeam(context, folder.root, wishes)), hasFile: textOfFile(folder) !== undefined, teams };
  },
});

/** A member can edit the name in the file, which must not hand it a team that works somewhere else. */
async function teamForFile(context: HostContext, name: string, folder: string): Promise<Team | undefined> {
  const namesake = await context.tx.selectFrom("teams").selectAll().where("key", "=", nameKey(name)).executeTakeFirst();
  if (!namesake || namesake.workspace === folder || (namesake.workspace !== null && !existsSync(namesake.workspace)))
    return namesake;
  const [only, ...others] = await teamsIn(context, folder);
  if (only && others.length === 0) return only;
  throw new Refusal(
    "conflict",
    `There is already a team ${namesake.name}, which works in ${namesake.workspace ?? "no folder"}. Give this one another name, with --name.`,
  );
}

function workspaceIn(folder: Folder, { file, source }: ReturnType<typeof readTeamFile>): string {
  const path = resolve(folder.root, file.workspace ?? ".");
  if (!existsSync(path) || !isWithin(folder.root, realPath(path)))
    throw source.refusal(["workspace"], "workspace: must be a folder inside the one that holds this file.");
  return realPath(path);
}

const appliedView = z.object({
  name: z.string(),
  id: z.string().nullable().describe("Null after a dry run for a new team."),
  isNew: z.boolean(),
  applied: z.boolean(),
  changes: z.array(changeView),
  fingerprint: z.string().describe("Names exactly these changes."),
});

/** Thrown to roll an apply back, with what it would have done. */
class NotKept extends Error {
  constructor(readonly result: z.output<typeof appliedView>) {
    super("An apply that is not kept.");
  }
}

export const teamApply = stepwiseHostOperation({
  name: "team_apply",
  description: `Make a team match a ${TEAM_FILE}, or make the team. All of it is one change, and it is safe to repeat.`,
  allow: owner,
  reach: "direct",
  input: z.object({
    workspace,
    content: field.text
      .optional()
      .describe("The text to apply. It is saved as the file, if the folder has none. Default: the file's."),
    name: field.name.optional().describe("In place of the file's, for a host that has another team of that name."),
    dry_run: z.boolean().default(false),
    fingerprint: field.optionalLine.describe("Refuse unless the changes are those that a dry run showed."),
  }),
  output: appliedView,
  async run(services, input) {
    const folder = folderAt(services, input.workspace);
    const saved = textOfFile(folder);
    const text = input.content ?? saved;
    if (text === undefined)
      throw new Refusal("not-found", `There is no ${TEAM_FILE} in ${folder.root}. Make one with: troupe init`);
    const read = readTeamFile(text);
    const place = { name: input.name ?? read.file.name.trim(), workspace: workspaceIn(folder, read) };
    const profiles = [
      ...(read.file.profiles ?? []).map(({ name }) => name),
      ...(read.file.members ?? []).flatMap(({ profile }) => profile ?? []),
    ];

    const result = await inOneTransaction(services, async (joined) => {
      const host = readOnlyContext(joined);
      const stateNow = (id: string) =>
        teamTransaction(joined, id, (context) => stateOf(context, context.team, profiles));
      const team = await teamForFile(host, place.name, place.workspace);
      const [present] = team || input.name || input.content ? [] : await teamsIn(host, place.workspace);
      if (present)
        throw new Refusal(
          "conflict",
          `${TEAM_FILE} names the team ${place.name}, but ${present.name} works here. Make the names agree, in the file or with troupe team rename. For a second team, add --name.`,
        );
      if (team && team.archived_at !== null)
        throw new Refusal("conflict", `${team.name} is archived. Restore it with: troupe team restore.`);
      const before = team ? await stateNow(team.id) : await stateOf(host, undefined, profiles);
      const id = await applyFile({ services: joined, ...read, before }, team, place);
      const changes = changesFrom(host, before, await stateNow(id));
      const name = team?.name ?? place.name;
      const outcome = {
        name,
        isNew: !team,
        changes,
        fingerprint: digest(JSON.stringify([name, changes])).slice(0, 16),
      };
      if (input.fingerprint && input.fingerprint !== outcome.fingerprint)
        throw new Refusal(
          "conflict",
          `${TEAM_FILE} or the team has changed since the difference was shown. Look at it again.`,
        );
      if (input.dry_run || changes.length === 0)
        throw new NotKept({ ...outcome, id: team?.id ?? null, applied: false });
      return { ...outcome, id, applied: true };
    }).catch((error) => (error instanceof NotKept ? error.result : Promise.reject(error)));

    if (!input.dry_run && saved === undefined) folder.write(TEAM_FILE, text);
    return result;
  },
});

export const teamFile = stepwiseOperation({
  name: "team_file",
  description: `Write a team out as a ${TEAM_FILE}, with no secret in it.`,
  allow: owner,
  reach: "direct",
  whenArchived: true,
  input: z.object({
    save: z.boolean().default(false).describe("Also save it in the workspace."),
    overwrite: z.boolean().default(false).describe("Even if a different file is there."),
  }),
  output: z.object({
    content: z.string(),
    notes: z.array(z.string()),
    path: z.string().nullable().describe("Where it was saved."),
  }),
  async run(steps, { save, overwrite }) {
    const written = await writtenOut(steps);
    if (!save) return { ...written, path: null };
    const folder = workspaceFolder(steps);
    if (!overwrite && (textOfFile(folder) ?? written.content) !== written.content)
      throw new Refusal("conflict", `There is a different ${TEAM_FILE} already. To replace it, add --force.`);
    folder.write(TEAM_FILE, written.content);
    return { ...written, path: join(folder.root, TEAM_FILE) };
  },
});
