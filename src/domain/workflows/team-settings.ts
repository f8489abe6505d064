import { z } from "zod";
import * as field from "../../core/fields.ts";
import { notifyLevels, reviewPolicies } from "../../core/vocabulary.ts";
import { flagChange, packChange } from "../../store/columns.ts";
import type { HostContext } from "../kernel/context.ts";
import { readCatalog, universeNamed } from "../teams/catalog.ts";
import { commandColumns, commandSettings } from "../teams/command-settings.ts";
import { workspaceChange } from "../teams/workspace.ts";

export const teamSettings = {
  workspace: field.text.nullish().describe("An absolute path on the host's machine."),
  backend: field.backend.exclude(["peer"]).optional(),
  model_id: field.model.nullish().describe("For native members that have no model of their own."),
  permission: field.permission.optional(),
  check: field.text.nullish().describe("The command that verifies the team's work."),
  setup: field.text.nullish().describe("The command that prepares a new worktree."),
  ...commandSettings,
  base: field.line
    .nullish()
    .describe("The branch that graphs start from and land on. Default: the one that is checked out."),
  resume_tasks: z
    .boolean()
    .optional()
    .describe("A task that a restart cut off goes on in its folder, unasked. Default false."),
  notify: z
    .enum(notifyLevels)
    .optional()
    .describe("What is pushed to Telegram: `escalations`, the default, or `all` that needs you."),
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
  context_related: z
    .boolean()
    .optional()
    .describe("Also give a turn the approved decisions and memories, of any type, that match its work. Default false."),
  universes: field.list.optional().describe("The universes that it may be cast from. Empty allows all."),
};

export const ownerSettings = [
  "permission",
  "check",
  "setup",
  "reviewer",
  "resume_tasks",
  ...Object.keys(commandSettings),
];

/** What was left out stays undefined, which is the default in a new row and no change in an old one. */
export const settingsColumns = ({ settings }: HostContext, input: z.output<z.ZodObject<typeof teamSettings>>) => ({
  workspace: workspaceChange(settings, input.workspace),
  backend: input.backend,
  model: input.model_id,
  permission: input.permission,
  check_command: input.check,
  setup_command: input.setup,
  ...commandColumns(input),
  base: input.base,
  resume_tasks: flagChange(input.resume_tasks),
  notify: input.notify,
  topic_budget: input.topic_budget,
  breaker: input.breaker,
  ask_timeout: input.ask_timeout,
  reviewer: input.reviewer,
  auto_review: flagChange(input.auto_review),
  context_memories: input.context_memories,
  context_tokens: input.context_tokens,
  context_related: flagChange(input.context_related),
  universes: packChange(input.universes?.map((name) => universeNamed(readCatalog(settings), name).id)),
});
