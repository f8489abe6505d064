import type { Generated } from "kysely";
import type { Budget } from "../../core/fields.ts";
import type { McpServer } from "../../core/mcp-servers.ts";
import type * as words from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";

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
  setup_command: string | null;
  allowed_commands: Generated<Json<string[]>>;
  /** Null stands for the host's own value, which is never stored. */
  env: Generated<Json<Record<string, string | null>>>;
  copy_globs: Generated<Json<string[]>>;
  setup_inputs: Generated<Json<string[]>>;
  /** With none, setup reaches any host and other commands reach none. */
  network: Json<string[]> | null;
  /** The branch that graphs start from and land on. With none, it is the one that is checked out. */
  base: string | null;
  /** Whether a task that a restart cut off goes on with no operator. */
  resume_tasks: Generated<Flag>;
  context_related: Generated<Flag>;
  notify: Generated<words.NotifyLevel>;
  report_seen_at: number | null;
  topic_budget: number;
  breaker: number;
  ask_timeout: number;
  budget: Json<Budget>;
  allowance: Json<Allowance> | null;
  reviewer: Generated<words.ReviewPolicy>;
  /** Whether the Scribe and Coordinator are given work when the team comes to rest. */
  auto_review: Generated<Flag>;
  context_memories: Generated<number>;
  context_tokens: Generated<number>;
  universe: string | null;
  /** Those that it may be cast from. Empty allows all. */
  universes: Generated<Json<string[]>>;
  last_seq: Generated<number>;
  /** The wake-ups that members have caused since the breaker was last restarted. */
  exchanges: Generated<number>;
  created_at: number;
  archived_at: number | null;
  /** Set while its rows are being deleted. */
  deleted_at: number | null;
  /** Of its name, settings and budget. */
  revision: Generated<number>;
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
  /** Its members share their private notes, in whatever team they are. */
  own_memory: Generated<Flag>;
  allowed_commands: Json<string[]>;
  mcp_servers: Json<Record<string, McpServer>>;
  revision: Generated<number>;
  budget: Json<Budget>;
}

/** A null setting falls back to the profile's, then the team's. */
interface Members {
  team_id: string;
  key: string;
  name: string;
  role_id: string | null;
  /** The key of the only peer that may speak as it. */
  peer: string | null;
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
  /** Of its role, charter, settings and budget. */
  revision: Generated<number>;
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

/** A call that must not take effect twice. Messages hold their own keys. */
interface IdempotencyKeys {
  team_id: string;
  operation: string;
  key: string;
  /** A hash of its arguments. */
  fingerprint: string;
  result: Json<unknown>;
}

export interface TeamTables {
  teams: Teams;
  profiles: Profiles;
  members: Members;
  tokens: Tokens;
  idempotency_keys: IdempotencyKeys;
  browser_keys: { hash: string; token_hash: string | null; expires_at: number };
}
