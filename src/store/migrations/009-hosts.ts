export const hosts = [
  `create table hosts (
    id text primary key, machine text not null, home text not null, pid bigint not null, expires_at bigint not null)`,
  "create table leases (name text primary key, host_id text not null, team_id text, attempt_id text)",
  "alter table turns add column host_id text",
  "alter table asks add column host_id text",
  "create index waiting_asks on asks (host_id) where waiting = 1",
];
