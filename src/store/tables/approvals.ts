import type * as words from "../../core/vocabulary.ts";
import type { BlockCause } from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";

export interface Action {
  tool: string;
  /** Exactly what would be done. A grant is good for this input and no other. */
  input: Record<string, unknown>;
  /** What the operator reads: the command, or a diff. */
  preview: string;
  workspace: string | null;
  warning?: string;
  /** The graph task that its member had in hand. */
  forTask?: string;
}

export type ApprovalDetail =
  | ({ about: "action" } & Action)
  | { about: "held"; messageId: string; text: string }
  | { about: "question"; messageId: string; text: string }
  | { about: "ask"; messageId: string; text: string }
  | { about: "topic"; messageId: string; text: string }
  | { about: "record"; kind: "memory" | "proposal"; id: string; text: string }
  | { about: "node"; taskId: string; graphId: string; text: string }
  | { about: "draft"; graphId: string; text?: string }
  | { about: "warning"; graphId?: string }
  | { about: "review"; graphId: string; text: string }
  | { about: "pull"; graphId: string; text: string }
  | { about: "forge"; jobId?: string; graphId?: string | null }
  | { about: "rounds"; jobId: string; graphId: string | null }
  | { about: "stall"; reminder: string; goalId?: string }
  | { about: "stop"; cause: BlockCause };

interface Approvals {
  id: string;
  team_id: string;
  kind: words.ApprovalKind;
  status: words.ApprovalStatus;
  /** One pending item a subject. */
  subject: string;
  member: string | null;
  topic: string | null;
  summary: string;
  detail: Json<ApprovalDetail>;
  comment: string | null;
  /** The turn that is blocked on this verdict. */
  turn_id: string | null;
  notice_id: string | null;
  /** What is left of an approved action: one use, or any number. */
  uses: "one" | "always" | null;
  /** With "always", the other commands that it covers. */
  patterns: Json<string[]> | null;
  created_at: number;
  decided_at: number | null;
}

/** A reason why a member, or with no member the whole team, starts no turn. */
interface Stops {
  id: string;
  team_id: string;
  member: string | null;
  cause: BlockCause;
  reason: string;
  until: number | null;
}

interface Nudges {
  team_id: string;
  subject: string;
  at: number;
  stalled: Flag;
}

export interface ApprovalTables {
  approvals: Approvals;
  stops: Stops;
  nudges: Nudges;
}
