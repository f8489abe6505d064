import { team } from "./spellings.ts";

export const inbox = [
  "alter table tasks add column was_completed smallint not null default 0",
  "update tasks set was_completed = 1 where status = 'completed'",
  "create index tasks_by_subject on tasks (team_id, lower(subject))",
  "alter table contracts add column was_agreed smallint not null default 0",
  "update contracts set was_agreed = 1 where status = 'agreed'",
  "alter table teams add column revision bigint not null default 1",
  "alter table teams add column deleted_at bigint",
  "alter table members add column revision bigint not null default 1",
  "alter table profiles add column revision bigint not null default 1",
  "alter table work_sessions add column revision bigint not null default 1",
  `create table idempotency_keys (
    ${team}, operation text not null, key text not null, fingerprint text not null, result text not null,
    primary key (team_id, operation, key))`,
  `create table unpriced_usage (
    id text primary key, ${team}, turn_id text not null, model text not null, at bigint not null,
    input bigint not null, output bigint not null, cache_read bigint not null, cache_write bigint not null)`,
  "create index unpriced_by_model on unpriced_usage (model, team_id, id)",
  // Earlier formats kept tokens by turn, so only a turn that lay within one day can be given to that day.
  `insert into unpriced_usage
    select id, team_id, id, model, started_at, input_tokens, output_tokens, 0, 0 from turns
    where backend = 'native' and model is not null and unpriced_tokens > 0
      and unpriced_tokens = input_tokens + output_tokens
      and started_at / 86400000 = coalesce(ended_at, started_at) / 86400000`,
  `update approvals set detail = replace(detail, '"about":"warning"', '"about":"draft"') where subject like 'graph:%'`,
  "update stops set reason = replace(reason, ' Approve to allow as much again today.', '') where cause = 'budget'",
  "update stops set reason = replace(reason, ' or a budget in tokens, and approve to go on today.', ', or a budget in tokens.')",
];
