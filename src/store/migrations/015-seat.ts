import { team } from "./spellings.ts";

export const seat = [
  "alter table steps add column gate text",
  "alter table teams add column context_related smallint not null default 0",
  "alter table messages add column attachments text",
  `create table attachments (
    id text primary key, ${team}, name text not null, media_type text not null, bytes bigint not null,
    is_posted smallint not null, created_at bigint not null, base64 text not null)`,
  "create index attachments_by_team on attachments (team_id, is_posted)",
];
