import { type Spellings, team } from "./spellings.ts";

export const host = ({ rowNumber, keyOnly }: Spellings) => [
  `create table teams (
    id text primary key, key text not null unique, name text not null,
    workspace text, backend text not null, model text, permission text not null, check_command text,
    topic_budget bigint not null, breaker bigint not null, ask_timeout bigint not null,
    budget text not null, allowance text,
    last_seq bigint not null default 0, exchanges bigint not null default 0,
    created_at bigint not null, archived_at bigint)`,

  `create table profiles (
    key text primary key, name text not null, persona text not null,
    backend text, model text, permission text,
    allowed_commands text not null default '[]', mcp_servers text not null default '{}',
    budget text not null default '{}')`,

  `create table members (
    ${team}, key text not null, name text not null,
    role_title text not null, charter text not null, is_system smallint not null,
    profile text references profiles (key) on delete set null,
    backend text, model text, permission text, workspace text, budget text not null, allowance text,
    cursor bigint not null default 0, shown bigint not null default 0, failures bigint not null default 0,
    created_at bigint not null, retired_at bigint,
    primary key (team_id, key), unique (team_id, name))`,

  `create table tokens (
    id text primary key, hash text not null unique, role text not null,
    team_id text references teams (id), member text, label text, created_at bigint not null)`,

  `create table topics (
    ${team}, key text not null, name text not null,
    status text not null, exchanges bigint not null, last_seq bigint not null,
    primary key (team_id, key))`,

  `create table messages (
    id text primary key, ${team}, seq bigint not null,
    kind text not null, topic text not null, sender text not null, recipient text, text text not null,
    wakes text, chain bigint not null, reply_to text, hold text, idempotency_key text,
    created_at bigint not null, unique (team_id, seq))`,
  "create index messages_by_topic on messages (team_id, topic, seq)",
  "create index messages_by_sender on messages (team_id, sender, seq)",
  "create index messages_by_recipient on messages (team_id, recipient, seq) where recipient is not null",
  `create unique index messages_by_key on messages (team_id, sender, idempotency_key)
    where idempotency_key is not null`,

  `create table deliveries (
    ${team}, member text not null, seq bigint not null, mode text not null,
    primary key (team_id, seq, member)) ${keyOnly}`,
  "create index deliveries_by_member on deliveries (team_id, member, seq)",
  "create index waking_deliveries on deliveries (team_id, member, seq) where mode = 'wake'",

  `create table asks (
    id text primary key references messages (id), ${team},
    asker text not null, target text not null, topic text not null,
    status text not null, waiting smallint not null, turn_id text, deadline bigint,
    answer_id text, cancel_reason text)`,
  "create index asks_by_status on asks (team_id, status)",

  `create table contracts (id text primary key, ${team}, version bigint not null, status text not null)`,
  "create index contracts_by_status on contracts (team_id, status)",
  `create table contract_versions (
    contract_id text not null references contracts (id), version bigint not null,
    title text not null, body text not null, body_schema text not null,
    message_id text not null unique references messages (id),
    primary key (contract_id, version))`,
  `create table contract_parties (
    contract_id text not null references contracts (id), version bigint not null, member text not null,
    shown smallint not null, verdict text, comment text,
    primary key (contract_id, version, member))`,

  `create table approvals (
    id text primary key, ${team}, kind text not null, status text not null, subject text not null,
    member text, topic text, summary text not null, detail text not null, comment text,
    turn_id text, notice_id text, uses text, created_at bigint not null, decided_at bigint)`,
  "create index approvals_by_status on approvals (status, team_id, id)",
  "create index approvals_by_subject on approvals (team_id, subject)",

  `create table stops (
    id text primary key, ${team}, member text, cause text not null, reason text not null, until bigint)`,
  "create index stops_by_team on stops (team_id)",

  `create table nudges (
    ${team}, subject text not null, at bigint not null, stalled smallint not null,
    primary key (team_id, subject))`,

  `create table turns (
    id text primary key, ${team}, member text not null, backend text not null, model text,
    topic text not null, status text not null, cause text, receipt text not null,
    input_tokens bigint not null default 0, output_tokens bigint not null default 0,
    unpriced_tokens bigint not null default 0, dollars double precision not null default 0,
    started_at bigint not null, ended_at bigint)`,
  "create index turns_by_member on turns (team_id, member, id)",
  "create unique index one_turn_a_member on turns (team_id, member) where ended_at is null",

  `create table steps (
    id text primary key, turn_id text not null references turns (id), kind text not null, status text not null,
    tool text, input text, text text not null, at bigint not null)`,
  "create index steps_by_turn on steps (turn_id, id)",

  `create table conversation_entries (
    ${team}, conversation text not null, position bigint not null, message text not null,
    primary key (team_id, conversation, position))`,

  `create table file_versions (
    ${team}, path text not null, member text not null, hash text not null, wrote smallint not null,
    primary key (team_id, path, member))`,

  `create table spend (
    ${team}, day text not null, member text not null, topic text not null, turns bigint not null,
    input_tokens bigint not null, cached_tokens bigint not null, output_tokens bigint not null,
    unpriced_tokens bigint not null, dollars double precision not null,
    primary key (team_id, day, member, topic))`,

  `create table prices (
    model text primary key, input double precision not null, output double precision not null,
    cache_read double precision not null, cache_write double precision not null)`,

  `create table events (
    id ${rowNumber} primary key, team_id text, type text not null, data text not null, at bigint not null)`,
];
