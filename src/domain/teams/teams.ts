import { z } from "zod";
import type { Actor } from "../../core/actor.ts";
import { iso, isoOrNull, SECOND } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { backend, budget, permission } from "../../core/fields.ts";
import { listOf, nameKey, quote } from "../../core/text.ts";
import { reviewPolicies } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import { prepared, theOne } from "../../store/prepared.ts";
import type { Database } from "../../store/tables.ts";
import type { HostScope, Team } from "../kernel/context.ts";
import { teamRow } from "../kernel/context.ts";
import { commandSettingsOf, commandSettingsView } from "./command-settings.ts";

const teamByKey = prepared((db, key: string) => db.selectFrom("teams").selectAll().where("key", "=", key));

/** The team that a caller means. A token that is bound to one team learns nothing about the others. */
export async function teamFor({ tx }: HostScope, actor: Actor, reference: string | undefined): Promise<Team> {
  if (actor.teamId) {
    const own = await theOne(teamRow(tx, actor.teamId));
    if (reference === undefined || reference === own.id || nameKey(reference) === own.key) return own;
    throw new Refusal("forbidden", `This token reaches ${own.name} only.`);
  }
  if (reference !== undefined) {
    const [byId] = reference.startsWith("team_") ? await teamRow(tx, reference) : [];
    const team = byId ?? (await teamByKey(tx, nameKey(reference)))[0];
    if (team) return team;
  }
  const known = await tx
    .selectFrom("teams")
    .select("name")
    .where("archived_at", "is", null)
    .orderBy("key")
    .limit(50)
    .execute();
  const choices = `Teams: ${listOf(known.map((team) => team.name))}.`;
  throw reference === undefined
    ? new Refusal("invalid", `project_id: is required. ${choices}`)
    : new Refusal("not-found", `No team ${quote(reference)}. ${choices}`);
}

export async function openTeamIds(db: Database): Promise<string[]> {
  const teams = await db.selectFrom("teams").select("id").where("archived_at", "is", null).execute();
  return teams.map((team) => team.id);
}

export const teamView = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string().nullable(),
  backend,
  model: z.string().nullable(),
  permission,
  check: z.string().nullable(),
  setup: z.string().nullable(),
  ...commandSettingsView,
  topicBudget: z.number(),
  breaker: z.number(),
  askTimeout: z.number().describe("Seconds."),
  reviewer: z.enum(reviewPolicies),
  autoReview: z.boolean(),
  contextMemories: z.number(),
  contextTokens: z.number(),
  universe: z.string().nullable().describe("Where its members' names come from."),
  universes: z.array(z.string()).describe("Those that it may be cast from. Empty allows all."),
  budget,
  createdAt: z.string(),
  archivedAt: z.string().nullable(),
});

export const viewTeam = (team: Team): z.output<typeof teamView> => ({
  id: team.id,
  name: team.name,
  workspace: team.workspace,
  backend: team.backend,
  model: team.model,
  permission: team.permission,
  check: team.check_command,
  setup: team.setup_command,
  ...commandSettingsOf(team),
  topicBudget: team.topic_budget,
  breaker: team.breaker,
  askTimeout: team.ask_timeout / SECOND,
  reviewer: team.reviewer,
  autoReview: team.auto_review === 1,
  contextMemories: team.context_memories,
  contextTokens: team.context_tokens,
  universe: team.universe,
  universes: unpack(team.universes),
  budget: unpack(team.budget),
  createdAt: iso(team.created_at),
  archivedAt: isoOrNull(team.archived_at),
});
