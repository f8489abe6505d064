import { once } from "node:events";
import { closeSync, cpSync, existsSync, openSync, writeSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { asRefusal } from "../../src/core/errors.ts";
import { refusal, TEAM } from "../support/api.ts";
import { cli, mortalHost } from "../support/built.ts";
import { folder, freshEnvironment, test } from "../support/places.ts";
import { hasPrlimit } from "../support/programs.ts";

// The system refuses a write past this limit as it would one to a full disk, and a test can lift it again.
test.skipIf(!hasPrlimit)(
  "when the disk takes no more, a write is refused by cause and never acknowledged",
  async () => {
    const host = await mortalHost({});
    const limitFiles = (size) => execa("prlimit", ["--pid", String(host.pid()), `--fsize=${size}:`]);
    await limitFiles(3_000_000);

    const acknowledged = [];
    const fill = async () => {
      for (let count = 0; count < 200; count++) acknowledged.push((await host.post("x".repeat(50_000))).id);
    };
    expect(await refusal(fill())).toMatchObject({ status: 503, message: expect.stringMatching(/disk .*full/) });
    expect((await host.feed()).map(({ id }) => id)).toEqual(acknowledged);

    await limitFiles("unlimited");
    acknowledged.push((await host.post("Room again")).id);
    await host.kill();
    await host.start();
    expect((await host.feed()).map(({ id }) => id)).toEqual(acknowledged);
  },
);

test.skipIf(!existsSync("/dev/full"))(
  "a file that finds no room is a refusal that names the cause, and no fault",
  async () => {
    const refusalFor = (path) => writeFile(path, "text").catch((error) => asRefusal(error, { error() {} }));
    expect(await refusalFor("/dev/full")).toMatchObject({
      code: "unavailable",
      message: expect.stringMatching(/disk is full/),
    });
    expect(await refusalFor(join(folder(), "no/such/folder"))).toMatchObject({ code: "internal" });
  },
);

test("a damaged page gives a clear error, for reads and writes", async () => {
  const host = await mortalHost({});
  await host.post("Before");
  await host.kill("SIGTERM");
  const file = join(host.env.TROUPE_HOME, "troupe.sqlite3");
  const database = new DatabaseSync(file);
  const { rootpage } = database.prepare("select rootpage from sqlite_master where name = 'messages'").get();
  database.close();
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, Buffer.alloc(4096, 0xff), 0, 4096, (rootpage - 1) * 4096);
  closeSync(descriptor);

  await host.start();

  const damaged = { status: 503, message: expect.stringMatching(/damaged.*troupe restore/) };
  expect([await refusal(host.feed()), await refusal(host.post("After"))]).toMatchObject([damaged, damaged]);
});

test("with 128 MiB of heap, a host outlasts huge bodies, deep JSON, a reader that never reads and a flood", async () => {
  const host = await mortalHost({}, {}, () => ({ NODE_OPTIONS: "--max-old-space-size=128" }));
  const rogue = await host.seat("rogue");
  const headers = { authorization: `Bearer ${rogue.token}` };
  const statusOf = async (body) => {
    const outgoing = request(`${host.url}/api/ops/message_teammate`, { method: "POST", headers, agent: false }).on(
      "error",
      () => {},
    );
    const [response] = await once(outgoing.end(body), "response");
    outgoing.destroy();
    return response.statusCode;
  };
  const stream = request(`${host.url}/api/events`, { headers }).on("error", () => {});
  onTestFinished(() => void stream.destroy());
  (await once(stream.end(), "response"))[0].pause();

  const [huge, deep] = [Buffer.alloc(40 * 1024 * 1024, " "), "[".repeat(900_000) + "]".repeat(900_000)];
  // A host that has refused a body hangs up, which a slow sender may learn of before it has read the answer.
  const hungUp = (error) => (["EPIPE", "ECONNRESET"].includes(error.code) ? [] : Promise.reject(error));
  const oversized = [...Array(20).fill(huge), ...Array(20).fill(deep)].map((body) => statusOf(body).catch(hungUp));
  await host.call("team_status");
  expect(new Set((await Promise.all(oversized)).flat())).toEqual(new Set([413]));

  // More events than the heap could hold, for the reader that is not reading.
  for (let count = 0; count < 1200; count++) await host.post("x".repeat(120_000), { quiet: true, to: "Scribe" });

  const leave = new AbortController();
  const flood = Array.from({ length: 600 }, () => rogue("mail_read", { wait: "1h" }, leave.signal));
  expect(await refusal(Promise.race(flood))).toMatchObject({ status: 429 });
  expect(await host.post("Still served", { to: "Scribe", quiet: true })).toMatchObject({ text: "Still served" });
  leave.abort();
  await Promise.allSettled(flood);
});

test.skipIf(!existsSync("/dev/full"))("a host whose output can no longer be written goes on serving", async () => {
  const env = {
    ...(await freshEnvironment()),
    TROUPE_LOG: "debug",
    TROUPE_MODEL: "compatible/none",
    TROUPE_MODEL_URL: "http://127.0.0.1:9/v1",
  };
  const troupe = cli(env);
  const full = openSync("/dev/full", "w");
  const host = troupe.run(["serve", "--port", "0", "--no-open"], { stdout: full, stderr: full });
  onTestFinished(() => host.kill() && host);
  await expect.poll(() => existsSync(join(env.TROUPE_HOME, "host.json")), { timeout: 30_000 }).toBe(true);
  await troupe("team", "create", "web");
  await troupe("team", "add", "web", "ann");
  // No model answers, so each turn fails, and the host logs that.
  await troupe("team", "post", "web", "Hello");
  await expect.poll(() => troupe("team", "status", "web"), { timeout: 30_000 }).toContain("It tries again");
  host.kill();
  expect(await host).toMatchObject({ exitCode: 0 });
  expect(await troupe.run(["team", "list"], { stdout: full })).toMatchObject({ exitCode: 1 });
  closeSync(full);
});

test("a command on a copy of a running host's state folder changes only the copy", async () => {
  const host = await mortalHost({ ann: [] });
  const copy = folder();
  cpSync(host.env.TROUPE_HOME, copy, { recursive: true });
  const onCopy = cli({ ...host.env, TROUPE_HOME: copy });
  await onCopy("team", "remove", TEAM, "ann");
  expect((await onCopy.json("team", "show", TEAM)).members[0]).toMatchObject({ name: "ann", status: "retired" });
  expect(await host.member("ann")).toMatchObject({ state: "idle" });
});
