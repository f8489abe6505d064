import { sql } from "kysely";
import { Refusal } from "../core/errors.ts";
import type { Engine } from "./engine.ts";
import { host } from "./migrations/001-host.ts";
import { starterProfiles } from "./migrations/002-starter-profiles.ts";
import { codingAgents } from "./migrations/003-coding-agents.ts";
import { knowledge } from "./migrations/004-knowledge.ts";
import { casting } from "./migrations/005-casting.ts";
import { tasks } from "./migrations/006-tasks.ts";
import { web } from "./migrations/007-web.ts";
import { reach } from "./migrations/008-reach.ts";
import { hosts } from "./migrations/009-hosts.ts";
import { workspaces } from "./migrations/010-workspaces.ts";
import { outbox } from "./migrations/011-outbox.ts";
import { inbox } from "./migrations/012-inbox.ts";
import { goals } from "./migrations/013-goals.ts";
import { forges } from "./migrations/014-forges.ts";
import { seat } from "./migrations/015-seat.ts";
import { setupInputs } from "./migrations/016-setup-inputs.ts";
import { spellings } from "./migrations/spellings.ts";
import type { Database } from "./tables.ts";

/** Append only: a released migration never changes. A store's format version is how many of them it has had. */
const migrations = ({ name }: Engine) => [
  host(spellings[name]),
  starterProfiles,
  codingAgents,
  knowledge(spellings[name]),
  casting,
  tasks,
  web,
  reach,
  hosts,
  workspaces,
  outbox,
  inbox,
  goals,
  forges,
  seat,
  setupInputs,
];

export const latestVersion = (engine: Engine) => migrations(engine).length;

/** In the order they were made, which puts each after those that it refers to. */
export function tablesAt(engine: Engine, version: number): string[] {
  const statements = migrations(engine).slice(0, version).flat();
  const made = statements.flatMap((statement) => /^create table (\w+)/.exec(statement)?.[1] ?? []);
  return made.filter((table) => !statements.includes(`drop table ${table}`));
}

export function checkVersion(engine: Engine, version: number, what: string): number {
  if (version <= latestVersion(engine)) return version;
  throw new Refusal(
    "conflict",
    `${what} was written by a newer version of Troupe (format ${version}; this one knows ${latestVersion(engine)}). Upgrade Troupe. Nothing was changed.`,
  );
}

export async function versionOf(db: Database, engine: Engine): Promise<number> {
  if (!(await engine.hasTable(db, "format"))) return 0;
  const { version } = await db.selectFrom("format").select("version").executeTakeFirstOrThrow();
  return checkVersion(engine, version, "This database");
}

/** Both engines can roll a change of schema back, so inside a transaction this is all or nothing. */
export async function migrate(tx: Database, engine: Engine, from: number, to = latestVersion(engine)): Promise<void> {
  await sql`create table if not exists format (version bigint not null)`.execute(tx);
  for (const statement of migrations(engine).slice(from, to).flat()) await sql.raw(statement).execute(tx);
  await tx.deleteFrom("format").execute();
  await tx.insertInto("format").values({ version: to }).execute();
}
