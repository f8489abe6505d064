import { team } from "./spellings.ts";

export const workspaces = [
  "alter table teams add column allowed_commands text not null default '[]'",
  "alter table teams add column env text not null default '{}'",
  "alter table teams add column copy_globs text not null default '[]'",
  "alter table teams add column network text",
  "alter table approvals add column patterns text",
  "alter table graphs add column base text",
  "alter table graphs add column base_branch text",
  "alter table graphs add column checked_commit text",
  "alter table graphs add column checked_by text",
  "alter table graphs add column landed_branch text",
  "alter table attempts add column accepted smallint not null default 0",
  "alter table evidence add column output_id text",
  `create table outputs (
    id text primary key, ${team}, member text, command text not null, text text not null, at bigint not null)`,
];
