import type { EventType } from "../../../src/core/events.ts";
import type { OperationName } from "../../../src/domain/all-operations.ts";

type SubjectOf<Type> = Type extends `${infer Subject}.${string}` ? Subject : never;

/** A task says what its member is waiting on. */
const TASK_WAITS: OperationName[] = ["graph_get", "task_get", "task_list"];

/** An event about a new subject does not compile until it is listed here. */
const bySubject: Record<SubjectOf<EventType>, OperationName[]> = {
  message: ["goal_list", "team_status"],
  mail: ["team_status"],
  ask: ["team_status", ...TASK_WAITS],
  topic: ["team_status"],
  contract: ["team_contracts", "team_status"],
  team: [
    ...TASK_WAITS,
    "approval_get",
    "approval_list",
    "context_preview",
    "team_contracts",
    "team_feed",
    "team_get",
    "team_list",
    "team_report",
    "team_member_get_charter",
    "team_member_history",
    "team_status",
  ],
  member: [
    ...TASK_WAITS,
    "cast_get",
    "member_prompt_list",
    "team_get",
    "team_member_get_charter",
    "team_member_history",
    "team_status",
  ],
  approval: ["team_report", "approval_get", "approval_list", "team_status", ...TASK_WAITS],
  turn: ["member_prompt_list", "team_status", "turn_get", "turn_list"],
  spend: ["team_report", "usage_get"],
  task: [
    "graph_result",
    "team_report",
    "team_status",
    "graph_evidence",
    "graph_get",
    "graph_list",
    "task_diff",
    "task_get",
    "task_list",
  ],
  graph: [
    "goal_list",
    "graph_diff",
    "graph_result",
    "team_report",
    "team_status",
    "graph_evidence",
    "graph_get",
    "graph_list",
    "task_diff",
    "task_get",
    "task_list",
  ],
  memory: ["context_preview", "memory_get", "memory_list", "memory_revisions", "memory_search"],
  proposal: [
    "context_preview",
    "decision_get",
    "decision_inbox_get",
    "decision_inbox_list",
    "decision_list",
    "decision_revisions",
    "team_report",
    "team_status",
  ],
  decision: [
    "context_preview",
    "decision_get",
    "decision_inbox_get",
    "decision_inbox_list",
    "decision_list",
    "decision_revisions",
  ],
  session: ["context_preview", "session_list"],
  skill: ["skill_get", "skill_list"],
  profile: ["profile_list", "team_get"],
  token: ["token_list"],
  schedule: ["schedule_list"],
  forge: ["forge_get", "graph_get", "graph_list", "team_report", "team_status"],
  telegram: ["telegram_get"],
  peer: ["peer_list"],
  price: ["price_list", "usage_get"],
};

/** The reads whose answers an event can change. */
export const readsOutdatedBy = (type: EventType): OperationName[] =>
  type === "turn.text" ? [] : (bySubject[type.split(".")[0] as SubjectOf<EventType>] ?? []);
