import { z } from "zod";
import { iso, isoOrNull, SECOND } from "../../core/clock.ts";
import { backend, budget, permission } from "../../core/fields.ts";
import { notifyLevels, reviewPolicies } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { Database } from "../../store/tables.ts";
import type { Team } from "../kernel/context.ts";
import { commandSettingsOf, commandSettingsView } from "./command-settings.ts";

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
  base: z.string().nullable(),
  resumeTasks: z.boolean(),
  notify: z.enum(notifyLevels),
  topicBudget: z.number(),
  breaker: z.number(),
  askTimeout: z.number().describe("Seconds."),
  reviewer: z.enum(reviewPolicies),
  autoReview: z.boolean(),
  contextMemories: z.number(),
  contextTokens: z.number(),
  contextRelated: z.boolean(),
  universe: z.string().nullable().describe("Where its members' names come from."),
  universes: z.array(z.string()).describe("Those that it may be cast from. Empty allows all."),
  budget,
  revision: z.number(),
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
  base: team.base,
  resumeTasks: team.resume_tasks === 1,
  notify: team.notify,
  topicBudget: team.topic_budget,
  breaker: team.breaker,
  askTimeout: team.ask_timeout / SECOND,
  reviewer: team.reviewer,
  autoReview: team.auto_review === 1,
  contextMemories: team.context_memories,
  contextTokens: team.context_tokens,
  contextRelated: team.context_related === 1,
  universe: team.universe,
  universes: unpack(team.universes),
  budget: unpack(team.budget),
  revision: team.revision,
  createdAt: iso(team.created_at),
  archivedAt: isoOrNull(team.archived_at),
});
