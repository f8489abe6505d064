import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { sql } from "kysely";
import { expect, onTestFinished } from "vitest";
import { withStore } from "../support/direct.ts";
import { freshEnvironment, test, write } from "../support/places.ts";
import { freePort } from "../support/ports.js";
import { pgbouncer } from "../support/programs.ts";
import { startRelay } from "../support/proxy.ts";
import { startWorld } from "../support/world.ts";

const onPort = (url, port, search = "") => Object.assign(new URL(url), { port, search }).href;

test("when every open connection goes silent and new ones work, turns start again, and the host can stop", async () => {
  const relay = await startRelay((await freshEnvironment()).TROUPE_DATABASE_URL);
  const env = { TROUPE_DATABASE_URL: relay.url, TROUPE_LEASE: "4s", TROUPE_LOG: "silent" };
  const world = await startWorld({ env, script: { ann: ["Before"] } });
  world.model.always("ann", "After");
  await world.post("One");
  await world.quiet();
  relay.silence();
  const patiently = (look) => expect.poll(() => look().catch(() => undefined), { timeout: 60_000, interval: 200 });
  await patiently(() => world.post("Two", { idempotency_key: "two" })).toMatchObject({ text: "Two" });
  await patiently(async () => {
    // A job that failed is tried again a second later, by the test's clock.
    world.clock.advance("1s");
    return (await world.feed()).at(-1);
  }).toMatchObject({ text: "After" });
  relay.silence();
  await world.stop();
});

test("a query that is only slow is not taken for a silent connection", async () => {
  const env = { ...(await freshEnvironment()), TROUPE_LEASE: "4s" };
  const { rows } = await withStore(env, (_, { db }) => sql`select 1 as one from pg_sleep(3.5)`.execute(db));
  expect(rows).toEqual([{ one: 1 }]);
});

/** A real PgBouncer in session mode, which takes only TLS, with a certificate that it has signed itself. */
async function startPgBouncer(url) {
  const [cwd, port] = [mkdtempSync(join(tmpdir(), "troupe-pgbouncer-")), await freePort()];
  await execa({
    cwd,
  })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost`;
  const settings = `[databases]
* = host=127.0.0.1 port=${new URL(url).port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
pool_mode = session
auth_type = trust
auth_file = users.txt
client_tls_sslmode = require
client_tls_key_file = key.pem
client_tls_cert_file = cert.pem
`;
  write(cwd, { "pgbouncer.ini": settings, "users.txt": '"troupe" ""\n' });
  chmodSync(cwd, 0o755);
  chmodSync(join(cwd, "key.pem"), 0o644);
  // PgBouncer refuses to run as root.
  const child = execa(pgbouncer, [...(process.getuid() === 0 ? ["-u", "postgres"] : []), "pgbouncer.ini"], {
    cwd,
    reject: false,
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
    rmSync(cwd, { recursive: true });
  });
  await new Promise((resolve) => child.stderr.on("data", (said) => String(said).includes("process up") && resolve()));
  return { port, certificate: join(cwd, "cert.pem") };
}

test.skipIf(!pgbouncer)(
  "a host works through PgBouncer in session mode, and says what sslmode=require needs",
  async () => {
    const env = await freshEnvironment({ migrated: false });
    const { port, certificate } = await startPgBouncer(env.TROUPE_DATABASE_URL);
    const through = (search) => ({
      TROUPE_DATABASE_URL: onPort(env.TROUPE_DATABASE_URL, port, search).replace("127.0.0.1", "localhost"),
    });
    await expect(withStore({ ...env, ...through("sslmode=require") }, async () => {})).rejects.toThrow(
      /sslrootcert=FILE.*sslmode=no-verify/,
    );
    const timeout = (_, { db }) => sql`show idle_in_transaction_session_timeout`.execute(db);
    const { rows } = await withStore({ ...env, ...through("sslmode=no-verify") }, timeout);
    expect(rows).toEqual([{ idle_in_transaction_session_timeout: "10s" }]);

    const world = await startWorld({
      env: through(`sslmode=require&sslrootcert=${certificate}`),
      script: { ann: ["Through"] },
    });
    await world.post("Hello");
    await world.message("Through");
  },
);
