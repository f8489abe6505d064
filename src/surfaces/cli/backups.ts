import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import { type Environment, sqliteFile } from "../../core/home.ts";
import { plural } from "../../core/text.ts";
import { subcommand } from "./input.ts";
import { report, withProgress } from "./terminal.ts";

/** These two go straight to the store, whether or not a host is serving it. */
async function withStore(env: Environment, job: "backup" | "restore", file: string) {
  const { readSettings } = await import("../../core/settings.ts");
  const { connect } = await import("../../store/store.ts");
  const settings = readSettings(env);
  if (job === "backup" && !settings.databaseUrl && !existsSync(sqliteFile(settings.home)))
    throw new Refusal(
      "not-found",
      `There is no store in ${settings.home}. Run this with the host's TROUPE_HOME or TROUPE_DATABASE_URL.`,
    );

  const { db, engine, version, close } = await connect(settings, job === "restore");
  try {
    if (job === "backup" && version === 0) throw new Refusal("not-found", `${engine.location} holds no Troupe store.`);
    const rows =
      job === "backup"
        ? await (await import("../../store/backup.ts")).takeBackup(db, engine, file)
        : await (await import("../../store/restore.ts")).restoreBackup(db, engine, file);
    return { file, store: engine.location, rows };
  } finally {
    await close();
  }
}

export function backupCommands(program: Command, _connection: unknown, env: Environment): void {
  subcommand(program, "backup [file]", "copy the whole store into one file, even while a host runs")
    .option("--force", "replace the file if it exists")
    .action(async (given, options) => {
      const file = resolve(given ?? `troupe-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.troupe.gz`);
      if (existsSync(file) && !options.force)
        throw new Refusal("conflict", `${file} exists. Name another file, or add --force.`);
      report(
        options,
        await withProgress("Backing up", withStore(env, "backup", file)),
        ({ rows, store }) => `Wrote ${plural(rows, "row")} from ${store} to ${file}`,
      );
    });

  subcommand(program, "restore <file>", "load a backup into an empty SQLite or PostgreSQL store").action(
    async (file, options) =>
      report(
        options,
        await withProgress("Restoring", withStore(env, "restore", resolve(file))),
        ({ rows, store }) => `Loaded ${plural(rows, "row")} into ${store}`,
      ),
  );
}
