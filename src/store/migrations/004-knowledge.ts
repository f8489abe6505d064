import { type Spellings, team } from "./spellings.ts";

export const knowledge = ({ serial, vector, keyOnly }: Spellings) => [
  "alter table teams add column reviewer text not null default 'shared'",
  "alter table teams add column auto_review smallint not null default 1",
  "alter table teams add column context_memories bigint not null default 20",
  "alter table teams add column context_tokens bigint not null default 4000",
  "alter table profiles add column own_memory smallint not null default 0",
  `create table shelves (
      id ${serial} primary key, name text not null unique, size bigint not null default 0,
      length bigint not null default 0, last_position bigint not null default 0, written_at bigint not null default 0)`,
  `create table memories (
      id text primary key, ${team}, shelf bigint not null references shelves (id), position bigint not null,
      scope text not null, agent text not null, author text not null, type text not null, kind text,
      importance text not null, tags text not null, session_id text, provenance text not null, trust text not null,
      approved_by text, hold text, revision bigint not null, fingerprint text not null, lane text,
      awaits_vector smallint not null, created_at bigint not null, updated_at bigint not null, archived_at bigint,
      content text not null, unique (shelf, position), unique (shelf, fingerprint))`,
  "create index memories_by_shelf on memories (shelf, id)",
  "create index memories_by_lane on memories (shelf, lane, position) where lane is not null",
  "create index memories_to_embed on memories (id) where awaits_vector = 1",
  `create table memory_terms (
      shelf bigint not null, term text not null, section text not null, hit bigint not null,
      primary key (shelf, term, section, hit)) ${keyOnly}`,
  `create table memory_vectors (
      memory_id text primary key references memories (id), shelf bigint not null, model text not null,
      dimensions bigint not null, vector ${vector} not null)`,
  "create index vectors_by_shelf on memory_vectors (shelf)",
  `create table revisions (
      record_id text not null, revision bigint not null, state text not null, primary key (record_id, revision))`,
  `create table proposals (
      id text primary key, ${team}, slug text not null, handle text not null, agent text not null, type text not null,
      title text not null, content text not null, rationale text, provenance text not null, topic text,
      contract_id text, status text not null, hold text, revision bigint not null, offered smallint not null,
      decision_id text, closed_by text, reason text, created_at bigint not null, closed_at bigint,
      unique (team_id, slug))`,
  "create index proposals_by_handle on proposals (team_id, handle)",
  "create index proposals_by_status on proposals (team_id, status, id)",
  `create table decisions (
      id text primary key, ${team}, agent text not null, type text not null, title text not null,
      status text not null, provenance text not null, trust text not null, approved_by text, entry_id text,
      topic text, contract_id text, superseded_by text, revision bigint not null, created_at bigint not null,
      updated_at bigint not null, content text not null, rationale text)`,
  "create index decisions_by_team on decisions (team_id, id)",
  "create index decisions_in_force on decisions (team_id, status, trust, type, id)",
  "create index decisions_by_successor on decisions (superseded_by) where superseded_by is not null",
  `create table work_sessions (
      id text primary key, ${team}, session_id text not null, focus_area text not null, active_issues text not null,
      summary text, serialized_state text, started_at bigint not null, updated_at bigint not null, ended_at bigint,
      unique (team_id, session_id))`,
  "create unique index one_open_session on work_sessions (team_id) where ended_at is null",
  `create table briefings (
      ${team}, member text not null, record_id text not null, turn_id text, primary key (team_id, member, record_id))`,
  "create index briefings_by_record on briefings (record_id)",
  `create table finished_topics (${team}, topic text not null, primary key (team_id, topic))`,
];
