export const setupInputs = ["alter table teams add column setup_inputs text not null default '[]'"];
