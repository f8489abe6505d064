import { z } from "zod";
import { MINUTE } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { nameKey } from "../../core/text.ts";
import { pack } from "../../store/json.ts";
import { lift } from "../approvals/stops.ts";
import { everyone, hostOperation, owner, teamOperation } from "../operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../page.ts";
import { archive } from "./leaving.ts";
import { allMembers, memberView, viewMember } from "./members.ts";
import { teamFor, teamView, viewTeam } from "./teams.ts";
import { workspaceChange } from "./workspace.ts";

const teamSettings = {
  workspace: field.text.nullish().describe("An absolute path on the host's machine."),
  backend: field.backend.optional(),
  model_id: field.model.nullish().describe("For native members that have no model of their own."),
  permission: field.permission.optional(),
  check: field.text.nullish().describe("The command that verifies the team's work."),
  topic_budget: field.count.optional().describe("Exchanges on a topic before it is escalated. Default 12."),
  breaker: field.count.optional().describe("Exchanges without progress before the team is parked. Default 100."),
  ask_timeout: field.positiveDuration.optional().describe("Default 15m."),
};

const ownerArguments = ["permission", "check"];

export const teamCreate = hostOperation({
  name: "team_create",
  description: "Make an empty team.",
  allow: owner,
  ownerArguments,
  input: z.object({ name: field.name, ...teamSettings }),
  output: teamView,
  async run(scope, input) {
    const team = await scope.tx
      .insertInto("teams")
      .values({
        id: newId("team"),
        key: nameKey(input.name),
        name: input.name,
        workspace: workspaceChange(scope.settings, input.workspace),
        backend: input.backend ?? scope.settings.backend,
        model: input.model_id,
        permission: input.permission ?? "safe",
        check_command: input.check,
        topic_budget: input.topic_budget ?? 12,
        breaker: input.breaker ?? 100,
        ask_timeout: input.ask_timeout ?? 15 * MINUTE,
        budget: pack({}),
        created_at: scope.now,
      })
      .onConflict((conflict) => conflict.column("key").doNothing())
      .returningAll()
      .executeTakeFirst();
    if (!team) {
      const { name, archived_at } = await teamFor(scope, scope.actor, input.name);
      throw new Refusal("conflict", `There is already ${archived_at === null ? "a" : "an archived"} team ${name}.`);
    }
    scope.announce("team.created", { team: team.name }, team.id);
    return viewTeam(team);
  },
});

export const teamUpdate = teamOperation({
  name: "team_update",
  description: "Change a team's settings. Null clears one.",
  allow: owner,
  ownerArguments,
  input: z.object(teamSettings),
  output: teamView,
  async run(scope, input) {
    const team = await scope.tx
      .updateTable("teams")
      .set({
        name: scope.team.name,
        workspace: workspaceChange(scope.settings, input.workspace),
        backend: input.backend,
        model: input.model_id,
        permission: input.permission,
        check_command: input.check,
        topic_budget: input.topic_budget,
        breaker: input.breaker,
        ask_timeout: input.ask_timeout,
      })
      .where("id", "=", scope.team.id)
      .returningAll()
      .executeTakeFirstOrThrow();
    await lift(scope, (stop) => stop.cause === "setup");
    scope.announce("team.updated", {});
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
  run: async (scope) => ({ ...viewTeam(scope.team), members: (await allMembers(scope)).map(viewMember) }),
});

export const teamArchive = teamOperation({
  name: "team_archive",
  description: "Stop a team's work and make it read-only. Nothing is deleted.",
  allow: owner,
  whenArchived: true,
  input: z.object({}),
  output: teamView,
  run: async (scope) => viewTeam(scope.team.archived_at === null ? await archive(scope) : scope.team),
});

export const teamRestore = teamOperation({
  name: "team_restore",
  description: "Bring an archived team back. Unhandled mail is delivered.",
  allow: owner,
  whenArchived: true,
  input: z.object({}),
  output: teamView,
  async run({ tx, team, announce }) {
    await tx.updateTable("teams").set({ archived_at: null }).where("id", "=", team.id).execute();
    announce("team.restored", {});
    return viewTeam({ ...team, archived_at: null });
  },
});
