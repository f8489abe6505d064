export const codingAgents = [
  "alter table profiles add column agent_command text",
  `create table agent_sessions (
    team_id text not null references teams (id), conversation text not null, backend text not null,
    session_id text not null, folder text not null, instructed text, totals text not null,
    primary key (team_id, conversation, backend))`,
];
