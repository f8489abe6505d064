import { team } from "./spellings.ts";

export const casting = [
  "alter table teams add column universe text",
  "alter table teams add column universes text not null default '[]'",
  "alter table members add column role_id text",
  `create table casts (
    id text primary key, ${team}, roster text not null, plan text not null, expires_at bigint not null,
    confirmed_at bigint)`,
  "create index casts_by_team on casts (team_id, id)",
  `create table member_events (
    id text primary key, ${team}, member text not null, kind text not null, text text not null, at bigint not null)`,
  "create index member_events_by_member on member_events (team_id, member, id)",
  `create table skills (
    ${team}, key text not null, name text not null, description text not null, path text, body text not null,
    primary key (team_id, key))`,
  `create table member_skills (${team}, member text not null, skill text not null, primary key (team_id, member, skill))`,
  `create table mirror_files (
    ${team}, path text not null, hash text not null, earlier_hash text, primary key (team_id, path))`,
  `create table imports (${team}, hash text not null, primary key (team_id, hash))`,
];
