import { sql } from "kysely";
import type { Database, Tables } from "./tables.ts";

/**
 * A table has `team_id` and is paged by `key`, or its `column` holds the id of a row of `parent`. Where one parent can have
 * very many rows, `pagedBy` names a unique column, and they are deleted a page at a time.
 */
type Ownership = { key: string } | ChildTable;
type ChildTable = { parent: keyof Tables; column: string; pagedBy?: string };

/**
 * Every table, with each before those that it refers to, so that the compiler asks what deleting a team does to a new one. Null
 * marks a table that is the host's own, or whose rows the caller must remove by its own rules.
 */
const ownership: Record<keyof Tables, Ownership | null> = {
  events: { key: "id" },
  tokens: { key: "id" },
  leases: { key: "name" },
  outbox: { parent: "approvals", column: "approval_id" },
  approvals: { key: "id" },
  stops: { key: "id" },
  nudges: { key: "subject" },
  attachments: { key: "id" },
  asks: { key: "id" },
  contract_parties: { parent: "contracts", column: "contract_id" },
  contract_versions: { parent: "contracts", column: "contract_id" },
  contracts: { key: "id" },
  deliveries: { key: "seq" },
  messages: { key: "seq" },
  topics: { key: "key" },
  steps: { parent: "turns", column: "turn_id", pagedBy: "id" },
  turns: { key: "id" },
  peer_tasks: { parent: "prompts", column: "id" },
  prompts: { key: "id" },
  conversation_entries: { key: "conversation" },
  agent_sessions: { key: "conversation" },
  file_versions: { key: "path" },
  spend: { key: "day" },
  unpriced_usage: { key: "id" },
  outputs: { key: "id" },
  evidence: { parent: "graphs", column: "graph_id" },
  attempts: { key: "id" },
  task_scopes: { parent: "tasks", column: "task_id" },
  tasks: { key: "id" },
  graphs: { key: "id" },
  goals: { key: "id" },
  forge_entries: { parent: "forge_jobs", column: "job_id" },
  forge_jobs: { key: "id" },
  forges: { key: "team_id" },
  revisions: { parent: "decisions", column: "record_id" },
  decisions: { key: "id" },
  proposals: { key: "id" },
  work_sessions: { key: "id" },
  briefings: { key: "record_id" },
  finished_topics: { key: "topic" },
  casts: { key: "id" },
  member_events: { key: "id" },
  member_skills: { key: "skill" },
  skills: { key: "key" },
  mirror_files: { key: "path" },
  imports: { key: "hash" },
  schedules: { key: "id" },
  peer_threads: { key: "member" },
  idempotency_keys: { key: "key" },
  members: { key: "key" },
  task_edges: null,
  teams: null,
  memories: null,
  memory_terms: null,
  memory_vectors: null,
  shelves: null,
  peers: null,
  profiles: null,
  prices: null,
  browser_keys: null,
  telegram: null,
  telegram_seen: null,
  hosts: null,
  format: null,
};

const BATCH = 200;
const CHILD_BATCH = 2000;

/** Returns whether the parents may still have rows in this table. */
async function deleteChildren(tx: Database, name: string, { column, pagedBy }: ChildTable, parents: unknown[]) {
  const table = sql.table(name);
  const owned = sql`${sql.ref(column)} in (${sql.join(parents)})`;
  const which = pagedBy
    ? sql`${sql.ref(pagedBy)} in (select ${sql.ref(pagedBy)} from ${table} where ${owned} limit ${CHILD_BATCH})`
    : owned;
  const { numAffectedRows } = await sql`delete from ${table} where ${which}`.execute(tx);
  return pagedBy !== undefined && Number(numAffectedRows) === CHILD_BATCH;
}

/** Where the next batch starts. */
interface Position {
  after?: unknown;
}

/** Deletes the team's next few rows of a table, with the rows that hang from them. Returns undefined once none is left. */
async function deleteBatch(
  tx: Database,
  teamId: string,
  name: string,
  column: string,
  { after }: Position,
): Promise<Position | undefined> {
  const [table, key] = [sql.table(name), sql.ref(column)];
  const rest = after === undefined ? sql`` : sql`and ${key} > ${after}`;
  const { rows } = await sql<{ value: unknown }>`
    select ${key} as value from ${table} where team_id = ${teamId} ${rest} order by ${key} limit ${BATCH}`.execute(tx);
  if (rows.length === 0) return undefined;
  const keys = rows.map(({ value }) => value);
  for (const [child, owned] of Object.entries(ownership)) {
    const isChild = owned && "parent" in owned && owned.parent === name;
    if (isChild && (await deleteChildren(tx, child, owned, keys))) return { after };
  }
  await sql`delete from ${table} where team_id = ${teamId} and ${key} in (${sql.join(keys)})`.execute(tx);
  return { after: keys.at(-1) };
}

/** `transaction` runs each small batch, so that other teams' work goes on between them. */
export async function deleteTeamRows(
  teamId: string,
  transaction: <T>(work: (tx: Database) => Promise<T>) => Promise<T>,
): Promise<void> {
  for (const [name, owned] of Object.entries(ownership)) {
    if (!owned || !("key" in owned)) continue;
    let next: Position | undefined = {};
    while (next) {
      const from: Position = next;
      next = await transaction((tx) => deleteBatch(tx, teamId, name, owned.key, from));
    }
  }
}
