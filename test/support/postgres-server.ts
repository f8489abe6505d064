import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { freePort } from "./ports.ts";

/** Where .ci/run puts a PostgreSQL that has pgvector. The postgres user must be able to read it. */
const WITH_PGVECTOR = "/opt/troupe-postgres/bin";

function findBinaries() {
  const debian = existsSync("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];
  const folders = [
    WITH_PGVECTOR,
    ...debian.map((version) => `/usr/lib/postgresql/${version}/bin`),
    ...process.env.PATH.split(delimiter),
  ];
  return folders.find((folder) => existsSync(join(folder, "initdb")));
}

/** Starts a throwaway PostgreSQL for the run. Each test makes a database of its own in it. */
export default async function setup(project) {
  const binaries = findBinaries();
  if (!binaries) {
    console.warn(
      "The PostgreSQL tests are skipped. To run them: apt-get install postgresql, or brew install postgresql.",
    );
    project.provide("postgres", "missing");
    return undefined;
  }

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
  await run("initdb", "-D", data, "-U", "troupe", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  const options = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300`;
  await run("pg_ctl", "start", "-w", "-D", data, "-l", join(folder, "log"), "-o", options);
  const url = `postgres://troupe@127.0.0.1:${port}`;
  const client = new pg.Client(`${url}/postgres`);
  await client.connect();
  const { rowCount } = await client
    .query("select from pg_available_extensions where name = 'vector'")
    .finally(() => client.end());
  if (!rowCount) console.warn("The pgvector tests are skipped. .ci/run shows how to install it.");
  project.provide("postgres", url);
  project.provide("pgvector", rowCount ? "installed" : "missing");
  return async () => {
    await run("pg_ctl", "stop", "-D", data, "-m", "immediate");
    rmSync(folder, { recursive: true });
  };
}
