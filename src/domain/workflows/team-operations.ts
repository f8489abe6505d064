import { z } from "zod";
import { MINUTE } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { nameKey } from "../../core/text.ts";
import { reviewPolicies } from "../../core/vocabulary.ts";
import { flagChange, pack, packChange } from "../../store/columns.ts";
import { clearBlocks } from "../approvals/blocks.ts";
import type { HostContext, Team } from "../kernel/context.ts";
import { everyone, hostOperation, owner, stepwiseOperation, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { checkRevision, expectedRevision, nextRevision } from "../kernel/revision.ts";
import { teamFor } from "../kernel/team-lookup.ts";
import { warnOfOverflow } from "../knowledge/context/boundaries.ts";
import { followWorkspace } from "../tasks/graphs/graph-repository.ts";
import { readCatalog, universeNamed } from "../teams/catalog.ts";
import { commandColumns, commandSettings } from "../teams/command-settings.ts";
import { allMembers, memberView, viewMember } from "../teams/members.ts";
import { teamView, viewTeam } from "../teams/teams.ts";
import { workspaceChange } from "../teams/workspace.ts";
import { archiveTeam } from "./team-archive.ts";
import { deleteTeam } from "./team-deletion.ts";

const teamSettings = {
  workspace: field.text.nullish().describe("An absolute path on the host's machine."),
  backend: field.backend.exclude(["peer"]).optional(),
  model_id: field.model.nullish().describe("For native members that have no model of their own."),
  permission: field.permission.optional(),
  check: field.text.nullish().describe("The command that verifies the team's work."),
  setup: field.text.nullish().describe("The command that prepares a new worktree."),
  ...commandSettings,
  topic_budget: field.count.optional().describe("Exchanges on a topic before it is escalated. Default 12."),
  breaker: field.count
    .optional()
    .describe("Wake-ups that members may cause after the operator's last act, before the team is parked. Default 100."),
  ask_timeout: field.positiveDuration.optional().describe("Default 15m."),
  reviewer: z
    .enum(reviewPolicies)
    .optional()
    .describe(
      "Who reviews proposals and memory beside the owner. `shared`, the default, is the Coordinator, except for boundaries.",
    ),
  auto_review: z
    .boolean()
    .optional()
    .describe("At rest, give the Scribe finished topics and the Coordinator new proposals. Default true."),
  context_memories: z.number().int().min(0).max(200).optional().describe("Memories in a turn's context. Default 20."),
  context_tokens: z
    .number()
    .int()
    .min(200)
    .max(100_000)
    .optional()
    .describe("Tokens of boundaries and memory in a turn's context. Default 4,000."),
  universes: field.list.optional().describe("The universes that it may be cast from. Empty allows all."),
};

const ownerArguments = ["permission", "check", "setup", "reviewer", ...Object.keys(commandSettings)];

/** What was left out stays undefined, which is the default in a new row and no change in an old one. */
const columnsOf = ({ settings }: HostContext, input: z.output<z.ZodObject<typeof teamSettings>>) => ({
  workspace: workspaceChange(settings, input.workspace),
  backend: input.backend,
  model: input.model_id,
  permission: input.permission,
  check_command: input.check,
  setup_command: input.setup,
  ...commandColumns(input),
  topic_budget: input.topic_budget,
  breaker: input.breaker,
  ask_timeout: input.ask_timeout,
  reviewer: input.reviewer,
  auto_review: flagChange(input.auto_review),
  context_memories: input.context_memories,
  context_tokens: input.context_tokens,
  universes: packChange(input.universes?.map((name) => universeNamed(readCatalog(settings), name).id)),
});

const nameTaken = ({ name, archived_at }: Team) =>
  new Refusal("conflict", `There is already ${archived_at === null ? "a" : "an archived"} team ${name}.`);

export const teamCreate = hostOperation({
  name: "team_create",
  description: "Make an empty team.",
  allow: owner,
  ownerArguments,
  input: z.object({ name: field.name, ...teamSettings }),
  output: teamView,
  async run(context, input) {
    const team = await context.tx
      .insertInto("teams")
      .values({
        id: newId("team"),
        key: nameKey(input.name),
        name: input.name,
        ...columnsOf(context, input),
        backend: input.backend ?? context.settings.backend,
        permission: input.permission ?? "safe",
        topic_budget: input.topic_budget ?? 12,
        breaker: input.breaker ?? 100,
        ask_timeout: input.ask_timeout ?? 15 * MINUTE,
        budget: pack({}),
        created_at: context.now,
      })
      .onConflict((conflict) => conflict.column("key").doNothing())
      .returningAll()
      .executeTakeFirst();
    if (!team) throw nameTaken(await teamFor(context, context.actor, input.name));
    context.emit("team.created", { team: team.name }, team.id);
    return viewTeam(team);
  },
});

export const teamUpdate = teamOperation({
  name: "team_update",
  description: "Change a team's name or settings. Null clears a setting.",
  allow: owner,
  ownerArguments,
  input: z.object({ name: field.name.optional(), ...teamSettings, expected_revision: expectedRevision }),
  output: teamView,
  async run(context, input) {
    checkRevision(context.team, input.expected_revision);
    const { name = context.team.name } = input;
    const namesake = await context.tx
      .selectFrom("teams")
      .selectAll()
      .where("key", "=", nameKey(name))
      .executeTakeFirst();
    if (namesake && namesake.id !== context.team.id) throw nameTaken(namesake);
    const team = await context.tx
      .updateTable("teams")
      .set({ name, key: nameKey(name), revision: nextRevision, ...columnsOf(context, input) })
      .where("id", "=", context.team.id)
      .returningAll()
      .executeTakeFirstOrThrow();
    if (input.workspace && team.workspace) await followWorkspace(context, team.workspace);
    await clearBlocks(context, (block) => block.cause === "setup");
    if (input.context_tokens) await warnOfOverflow({ ...context, team });
    context.emit("team.updated", {});
    return viewTeam(team);
  },
});

export const teamList = hostOperation({
  name: "team_list",
  description: "List the teams.",
  allow: everyone,
  effect: "reads",
  input: z.object({ archived: z.boolean().optional().describe("Include archived teams."), ...pageInput }),
  output: pageOf(teamView),
  async run({ tx, actor }, input) {
    let query = tx.selectFrom("teams").selectAll();
    if (actor.teamId) query = query.where("id", "=", actor.teamId);
    if (!input.archived) query = query.where("archived_at", "is", null);
    return mapPage(await readPage(query, "key", input), viewTeam);
  },
});

export const teamGet = teamOperation({
  name: "team_get",
  description: "Show a team's settings and roster, retired members included.",
  allow: everyone,
  effect: "reads",
  input: z.object({}),
  output: teamView.extend({ members: z.array(memberView) }),
  run: async (context) => ({ ...viewTeam(context.team), members: (await allMembers(context)).map(viewMember) }),
});

export const teamArchive = teamOperation({
  name: "team_archive",
  description: "Stop a team's work and make it read-only. Nothing is deleted.",
  allow: owner,
  whenArchived: true,
  input: z.object({}),
  output: teamView,
  run: async (context) => viewTeam(context.team.archived_at === null ? await archiveTeam(context) : context.team),
});

export const teamRestore = teamOperation({
  name: "team_restore",
  description: "Bring an archived team back. Unhandled mail is delivered.",
  allow: owner,
  whenArchived: true,
  input: z.object({}),
  output: teamView,
  async run({ tx, team, emit }) {
    if (team.deleted_at !== null)
      throw new Refusal("conflict", `${team.name} has been partly deleted. Finish that with: troupe team delete.`);
    await tx.updateTable("teams").set({ archived_at: null }).where("id", "=", team.id).execute();
    emit("team.restored", {});
    return viewTeam({ ...team, archived_at: null });
  },
});

export const teamDelete = stepwiseOperation({
  name: "team_delete",
  description:
    "Delete an archived team for good, with its messages, memory and tasks. Its branches and worktrees stay.",
  allow: owner,
  reach: "direct",
  whenArchived: true,
  input: z.object({}),
  output: z.object({
    id: z.string(),
    name: z.string(),
    keptFolders: z.array(z.string()).describe("Its worktrees, which may hold work that is on no branch."),
  }),
  run: async (steps) => ({ id: steps.team.id, name: steps.team.name, keptFolders: await deleteTeam(steps) }),
});
