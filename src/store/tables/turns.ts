import type { Generated } from "kysely";
import type * as words from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";
import type { Guest } from "./remote.ts";

export interface Receipt {
  mail: string[];
  roster: string;
  /** The operator's direct prompt, for a turn that handles one instead of mail. */
  prompt?: string;
  /** Of a turn that failed: the place in the log of the last mail that it had been given. */
  shownUpTo?: number;
  included?: { kind: words.RecordKind; id: string }[];
  omitted?: { kind: words.RecordKind; id: string; reason: words.OmissionReason }[];
}

interface Turns {
  id: string;
  team_id: string;
  member: string;
  /** The member's name, unless the turn is part of an attempt. */
  conversation: string;
  /** The host that runs it. Its lease is the turn's. */
  host_id: string | null;
  backend: words.BackendName;
  model: string | null;
  topic: string;
  status: words.TurnStatus;
  cause: string | null;
  receipt: Json<Receipt>;
  input_tokens: Generated<number>;
  output_tokens: Generated<number>;
  unpriced_tokens: Generated<number>;
  dollars: Generated<number>;
  started_at: number;
  ended_at: number | null;
}

interface Steps {
  id: string;
  turn_id: string;
  kind: words.StepKind;
  status: words.StepStatus;
  /** Set while the operator has not let the call run, and for good if that never happens. */
  gate: "undecided" | "rejected" | null;
  tool: string | null;
  input: Json<unknown> | null;
  text: string;
  at: number;
}

interface ConversationEntries {
  team_id: string;
  conversation: string;
  position: number;
  message: Json<unknown>;
}

/** What a coding CLI has counted over its whole conversation, from which each turn's share is worked out. */
export interface RunningTotals {
  dollars?: number;
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** The size of its context. A fall means that it has summarised the conversation. */
  context?: number;
}

interface AgentSessions {
  team_id: string;
  conversation: string;
  backend: words.CodingAgentName;
  session_id: string;
  /** Where the conversation began. */
  folder: string;
  /** A hash of the instructions that the conversation holds. */
  instructed: string | null;
  totals: Json<RunningTotals>;
}

interface FileVersions {
  team_id: string;
  path: string;
  member: string;
  hash: string;
  wrote: Flag;
}

interface Spend {
  team_id: string;
  day: string;
  member: string;
  topic: string;
  turns: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  unpriced_tokens: number;
  dollars: number;
}

/** Calls that are to be charged once their model has a price. */
interface UnpricedUsage {
  id: string;
  team_id: string;
  turn_id: string;
  model: string;
  at: number;
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
}

/** Dollars for a million tokens. */
interface Prices {
  model: string;
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
}

export interface TurnTables {
  turns: Turns;
  steps: Steps;
  prompts: { id: string; team_id: string; member: string; text: string; guest: Json<Guest> | null; created_at: number };
  conversation_entries: ConversationEntries;
  agent_sessions: AgentSessions;
  file_versions: FileVersions;
  spend: Spend;
  prices: Prices;
  unpriced_usage: UnpricedUsage;
}
