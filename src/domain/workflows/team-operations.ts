import { z } from "zod";
import { MINUTE } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { nameKey } from "../../core/text.ts";
import { pack } from "../../store/columns.ts";
import { clearBlocks } from "../approvals/blocks.ts";
import type { Team } from "../kernel/context.ts";
import { everyone, hostOperation, owner, stepwiseOperation, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { checkRevision, expectedRevision, nextRevision } from "../kernel/revision.ts";
import { teamFor } from "../kernel/team-lookup.ts";
import { warnOfOverflow } from "../knowledge/context/boundaries.ts";
import { followWorkspace } from "../tasks/graphs/graph-repository.ts";
import { allMembers, memberView, viewMember } from "../teams/members.ts";
import { teamView, viewTeam } from "../teams/teams.ts";
import { archiveTeam } from "./team-archive.ts";
import { deleteTeam } from "./team-deletion.ts";
import { ownerSettings, settingsColumns, teamSettings } from "./team-settings.ts";

const nameTaken = ({ name, archived_at }: Team) =>
  new Refusal("conflict", `There is already ${archived_at === null ? "a" : "an archived"} team ${name}.`);

export const teamCreate = hostOperation({
  name: "team_create",
  description: "Make an empty team.",
  allow: owner,
  ownerArguments: ownerSettings,
  input: z.object({ name: field.name, ...teamSettings }),
  output: teamView,
  async run(context, input) {
    const team = await context.tx
      .insertInto("teams")
      .values({
        id: newId("team"),
        key: nameKey(input.name),
        name: input.name,
        ...settingsColumns(context, input),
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
  ownerArguments: ownerSettings,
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
    // A list of inputs was written for one command, and another may read more.
    const isNewSetup = input.setup !== undefined && input.setup !== context.team.setup_command;
    const settings = isNewSetup ? { ...input, setup_inputs: input.setup_inputs ?? null } : input;
    const team = await context.tx
      .updateTable("teams")
      .set({ name, key: nameKey(name), revision: nextRevision, ...settingsColumns(context, settings) })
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
