import { team } from "./spellings.ts";

export const tasks = [
  "alter table teams add column setup_command text",
  "alter table turns add column conversation text not null default ''",
  "update turns set conversation = member",
  `create table graphs (
    id text primary key, ${team}, name text not null, status text not null, creator text not null,
    revision bigint not null, workspace text, prefix text not null, branch text, landed text,
    created_at bigint not null, updated_at bigint not null)`,
  "create index graphs_by_status on graphs (team_id, status)",
  `create table tasks (
    id text primary key, ${team}, subject text not null, description text not null, status text not null, owner text,
    creator text not null, topic text not null, write_scopes text not null, revision bigint not null,
    waiting bigint not null, queue text, reason text not null, graph_id text references graphs (id), key text, spec text,
    outcome text, summary text, contract_id text, contract_version bigint, checked_by text, merged text,
    created_at bigint not null, updated_at bigint not null)`,
  "create index tasks_by_team on tasks (team_id, id)",
  "create index tasks_by_status on tasks (team_id, status, id)",
  "create index tasks_by_graph on tasks (graph_id, status)",
  "create index tasks_by_queue on tasks (team_id, queue, reason, id) where queue is not null",
  "create index tasks_by_contract on tasks (contract_id) where contract_id is not null",
  `create table task_edges (
    task_id text not null references tasks (id), blocker_id text not null references tasks (id),
    primary key (task_id, blocker_id))`,
  "create index task_edges_by_blocker on task_edges (blocker_id)",
  `create table task_scopes (
    ${team}, path text not null, whole smallint not null, task_id text not null,
    primary key (team_id, path, whole, task_id))`,
  "create index task_scopes_by_task on task_scopes (task_id)",
  `create table attempts (
    id text primary key, ${team}, graph_id text not null references graphs (id), task_id text not null references tasks (id),
    number bigint not null, kind text not null, member text not null, stage text not null, conversation text not null,
    worktree text, branch text, preparation text, setbacks text not null, conflicts text not null, brief text not null,
    notice_id text, base text, head text, summary text, outcome text, started_at bigint not null, ended_at bigint)`,
  "create index attempts_by_task on attempts (task_id, id)",
  "create index attempts_by_notice on attempts (notice_id)",
  "create index live_attempts on attempts (team_id, id) where ended_at is null",
  `create table evidence (
    id text primary key, graph_id text not null references graphs (id), task_id text not null, attempt_id text,
    kind text not null, text text not null, output text, at bigint not null)`,
  "create index evidence_by_graph on evidence (graph_id, id)",
  "create index evidence_by_task on evidence (task_id, id)",
];
