import { team } from "./spellings.ts";

export const goals = [
  `create table goals (
    id text primary key, ${team}, text text not null, topic text not null, seq bigint not null, status text not null,
    starts smallint not null, base text, schedule_id text, graph_id text, created_at bigint not null)`,
  "create index goals_by_status on goals (team_id, status, id)",
  "alter table teams add column base text",
  "alter table teams add column resume_tasks smallint not null default 0",
  "alter table teams add column notify text not null default 'escalations'",
  "alter table teams add column report_seen_at bigint",
  "alter table schedules add column is_goal smallint not null default 0",
  "alter table graphs add column goal_id text",
  "alter table graphs add column lands_on text",
  "alter table graphs add column completed_at bigint",
  "update graphs set completed_at = updated_at where status = 'completed'",
  "alter table graphs add column landed_from text",
  "alter table graphs add column landed_head text",
  "alter table graphs add column reverted text",
  "alter table graphs add column last_look text",
  "alter table graphs add column previous_look text",
];
