import type { Generated, Kysely, Selectable } from "kysely";
import type { Budget, McpServer } from "../core/fields.ts";
import type * as words from "../core/vocabulary.ts";
import type { Json } from "./json.ts";

// Times are milliseconds since 1970. A member's name is permanent, so rows refer to members by name.
// A `key` is a name folded for matching.

type Flag = 0 | 1;

/** What had been spent on `day` when the operator let the spending go on. The budget counts from here. */
export interface Allowance extends Required<Budget> {
  day: string;
}

interface Teams {
  id: string;
  key: string;
  name: string;
  workspace: string | null;
  backend: words.BackendName;
  model: string | null;
  permission: words.Permission;
  check_command: string | null;
  topic_budget: number;
  breaker: number;
  ask_timeout: number;
  budget: Json<Budget>;
  allowance: Json<Allowance> | null;
  last_seq: Generated<number>;
  /** Since the last progress, over all topics. */
  exchanges: Generated<number>;
  created_at: number;
  archived_at: number | null;
}

interface Profiles {
  key: string;
  name: string;
  persona: string;
  backend: words.BackendName | null;
  model: string | null;
  permission: words.Permission | null;
  /** What starts an `acp` member. */
  agent_command: string | null;
  allowed_commands: Json<string[]>;
  mcp_servers: Json<Record<string, McpServer>>;
  budget: Json<Budget>;
}

/** A null setting falls back to the profile's, then the team's. */
interface Members {
  team_id: string;
  key: string;
  name: string;
  role_title: string;
  charter: string;
  is_system: Flag;
  profile: string | null;
  backend: words.BackendName | null;
  model: string | null;
  permission: words.Permission | null;
  workspace: string | null;
  budget: Json<Budget>;
  allowance: Json<Allowance> | null;
  /** Mail up to `cursor` is handled. Mail up to `shown` has been handed over. */
  cursor: Generated<number>;
  shown: Generated<number>;
  failures: Generated<number>;
  created_at: number;
  retired_at: number | null;
}

interface Tokens {
  id: string;
  hash: string;
  role: "viewer" | "member";
  team_id: string | null;
  member: string | null;
  label: string | null;
  created_at: number;
}

interface Topics {
  team_id: string;
  key: string;
  name: string;
  status: words.TopicStatus;
  exchanges: number;
  last_seq: number;
}

interface Messages {
  id: string;
  team_id: string;
  seq: number;
  kind: words.MessageKind;
  topic: string;
  sender: string;
  recipient: string | null;
  text: string;
  /** Whom it wakes. Null means everybody that it reaches. */
  wakes: Json<string[]> | null;
  /** Its place in a chain of closing texts, or 0. */
  chain: number;
  reply_to: string | null;
  hold: "held" | "discarded" | null;
  idempotency_key: string | null;
  created_at: number;
}

interface Deliveries {
  team_id: string;
  member: string;
  seq: number;
  /** `inline` mail came back as the result of the tool call that waited for it. */
  mode: "wake" | "quiet" | "inline";
}

interface Asks {
  /** The id of the question's message. */
  id: string;
  team_id: string;
  asker: string;
  target: string;
  topic: string;
  status: "held" | "open" | "answered" | "cancelled";
  /** The asker is blocked on it: an edge of the wait graph. */
  waiting: Flag;
  turn_id: string | null;
  /** Null once it has timed out. It can still be answered. */
  deadline: number | null;
  answer_id: string | null;
  cancel_reason: string | null;
}

interface Contracts {
  id: string;
  team_id: string;
  version: number;
  status: words.ContractStatus;
}

interface ContractVersions {
  contract_id: string;
  version: number;
  title: string;
  body: Json<unknown>;
  body_schema: Json<unknown>;
  /** The proposal on the bus, which gives the version its author, topic and time. */
  message_id: string;
}

interface ContractParties {
  contract_id: string;
  version: number;
  member: string;
  shown: Flag;
  verdict: words.Verdict | null;
  comment: string | null;
}

export interface Action {
  tool: string;
  /** Exactly what would be done. A grant is good for this input and no other. */
  input: Record<string, unknown>;
  /** What the operator reads: the command, or a diff. */
  preview: string;
  workspace: string | null;
  warning?: string;
}

export type StopCause = "paused" | "retry" | "failure" | "setup" | "budget" | "breaker";

export type ApprovalDetail =
  | ({ about: "action" } & Action)
  | { about: "held"; messageId: string; text: string }
  | { about: "question"; messageId: string; text: string }
  | { about: "ask"; messageId: string; text: string }
  | { about: "topic"; messageId: string; text: string }
  | { about: "stall"; reminder: string }
  | { about: "stop"; cause: StopCause };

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
  created_at: number;
  decided_at: number | null;
}

/** A reason why a member, or with no member the whole team, starts no turn. */
interface Stops {
  id: string;
  team_id: string;
  member: string | null;
  cause: StopCause;
  reason: string;
  until: number | null;
}

interface Nudges {
  team_id: string;
  subject: string;
  at: number;
  stalled: Flag;
}

export interface Receipt {
  mail: string[];
  roster: string;
}

interface Turns {
  id: string;
  team_id: string;
  member: string;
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
  tool: string | null;
  input: Json<unknown> | null;
  text: string;
  at: number;
}

interface ConversationEntries {
  team_id: string;
  member: string;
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
  member: string;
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

/** Dollars for a million tokens. */
interface Prices {
  model: string;
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
}

interface Events {
  id: number;
  team_id: string | null;
  type: string;
  data: Json<Record<string, unknown>>;
  at: number;
}

export interface Tables {
  teams: Teams;
  profiles: Profiles;
  members: Members;
  tokens: Tokens;
  topics: Topics;
  messages: Messages;
  deliveries: Deliveries;
  asks: Asks;
  contracts: Contracts;
  contract_versions: ContractVersions;
  contract_parties: ContractParties;
  approvals: Approvals;
  stops: Stops;
  nudges: Nudges;
  turns: Turns;
  steps: Steps;
  conversation_entries: ConversationEntries;
  agent_sessions: AgentSessions;
  file_versions: FileVersions;
  spend: Spend;
  prices: Prices;
  events: Events;
  event_counter: { last_id: number };
}

export type Database = Kysely<Tables>;
export type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;
