import { team } from "./spellings.ts";

export const reach = [
  `create table schedules (
    id text primary key, ${team}, timing text not null, timezone text not null, text text not null, topic text not null,
    recipient text, paused smallint not null, next_run_at bigint, last_run_at bigint, created_at bigint not null)`,
  "create index schedules_by_team on schedules (team_id, next_run_at)",
  `create table telegram (
    chat_id bigint, user_id bigint, user_name text, code_hash text, code_expires_at bigint, bot_name text, problem text)`,
  "insert into telegram (problem) values (null)",
  `create table telegram_outbox (
    id text primary key, chat_id bigint not null, text text not null, approval_id text, message_id bigint, due_at bigint,
    tries bigint not null)`,
  "create index telegram_due on telegram_outbox (id) where due_at is not null",
  "create index telegram_pushes on telegram_outbox (chat_id, message_id)",
  "create table telegram_seen (chat_id bigint not null, message_id bigint not null, primary key (chat_id, message_id))",
  `create table peers (
    key text primary key, name text not null, kind text not null, url text, token text, inbound_hash text,
    invitation_expires_at bigint, allow_http smallint not null, lent_team text references teams (id), lent_member text,
    problem text, created_at bigint not null)`,
  "alter table members add column peer text",
  "alter table prompts add column guest text",
  `create table peer_threads (
    ${team}, member text not null, batch text, message_id text not null, task_id text, context_id text,
    primary key (team_id, member))`,
  `create table peer_tasks (
    id text primary key, peer text not null, message_id text not null, context_id text not null, state text not null,
    reply text not null, unique (peer, message_id))`,
];
