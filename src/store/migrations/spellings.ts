/** Migrations are plain SQL that SQLite and PostgreSQL both accept, but for these words. None of them may ever change. */
export const spellings = {
  sqlite: { serial: "integer", rowNumber: "integer", vector: "blob", keyOnly: "without rowid" },
  postgres: { serial: "bigserial", rowNumber: "bigint", vector: "real[]", keyOnly: "" },
};

export type Spellings = (typeof spellings)["sqlite"];

export const team = "team_id text not null references teams (id)";
