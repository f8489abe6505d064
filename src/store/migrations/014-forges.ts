import { team } from "./spellings.ts";

export const forges = [
  `create table forges (
    team_id text primary key references teams (id), settings text not null, site text, problem text,
    failures integer not null, polled_at bigint, quiet_until bigint)`,
  `create table forge_jobs (
    id text primary key, ${team}, repository text not null, stage text not null, goal_id text, graph_id text,
    issue bigint, issue_text text, labelling text, comment_id bigint, comment_text text, publishes smallint not null,
    is_requested smallint not null, base text, base_head text, pushed text, pushed_revision integer, pull text,
    rounds integer not null, round_tasks text not null, note text, problem text, updated_at bigint not null)`,
  "create index forge_jobs_by_stage on forge_jobs (team_id, stage)",
  "create index forge_jobs_by_issue on forge_jobs (team_id, issue)",
  "create index forge_jobs_by_graph on forge_jobs (graph_id)",
  `create table forge_entries (
    job_id text not null references forge_jobs (id), key text not null, status text not null, data text,
    sent_at bigint, primary key (job_id, key))`,
  "alter table goals add column issue bigint",
  "alter table goals add column base_commit text",
  "alter table graphs add column base_commit text",
];
