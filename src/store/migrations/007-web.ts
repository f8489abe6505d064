export const web = [
  "create table browser_keys (hash text primary key, token_hash text, expires_at bigint not null)",
  `create table prompts (
    id text primary key, team_id text not null references teams (id), member text not null, text text not null,
    created_at bigint not null)`,
  "create index prompts_by_member on prompts (team_id, member, id)",
];
