import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { freePort } from "./ports.js";

/** Where .ci/run puts a PostgreSQL that has pgvector. The postgres user must be able to read it. */
const WITH_PGVECTOR = "/opt/troupe-postgres/bin";

const debian = existsSync("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];

export const binaries = [
  WITH_PGVECTOR,
  ...debian.map((version) => `/usr/lib/postgresql/${version}/bin`),
  ...process.env.PATH.split(delimiter),
].find((folder) => existsSync(join(folder, "initdb")));

export async function query(connectionString, statement) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return client.query(statement).finally(() => client.end());
}

/** A throwaway server. Unless it is `durable` it never syncs, which only a crash of the machine could tell. */
export async function startPostgres({ durable = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "troupe-postgres-"));
  const data = join(folder, "data");
  // PostgreSQL refuses to run as root.
  const asRoot = process.getuid?.() === 0;
  if (asRoot) chmodSync(folder, 0o777);
  const run = (program, ...args) => {
    const [file, ...rest] = [...(asRoot ? ["runuser", "-u", "postgres", "--"] : []), join(binaries, program), ...args];
    return execa(file, rest, { cwd: folder });
  };

  const port = await freePort();
  const options = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c fsync=${durable} -c max_connections=300`;
  const start = () => run("pg_ctl", "start", "-w", "-D", data, "-l", join(folder, "log"), "-o", options);
  const stop = (mode = "immediate") => run("pg_ctl", "stop", "-D", data, "-m", mode);
  await run("initdb", "-D", data, "-U", "troupe", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  await start();

  return {
    url: `postgres://troupe@127.0.0.1:${port}`,
    start,
    stop,
    async remove() {
      await stop().catch(() => {});
      rmSync(folder, { recursive: true });
    },
  };
}
