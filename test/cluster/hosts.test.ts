import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { startHost } from "../../src/host.ts";
import { apiClient, OWNER_TOKEN } from "../support/api.ts";
import { botApi } from "../support/bot-api.ts";
import { follow } from "../support/graphs.ts";
import { folder, freshEnvironment, repository, test } from "../support/places.ts";
import { query } from "../support/postgres.js";
import { pause, use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

/** One more host on a world's database, with a state folder of its own. */
async function joinWith(world, more) {
  const env = { ...world.env, TROUPE_HOME: folder(), ...more };
  const host = await startHost({ env, clock: world.clock, port: 0, hostname: "127.0.0.1" });
  onTestFinished(host.stop);
  const api = apiClient();
  await api.attach(host.url);
  return Object.assign(api, { stop: host.stop });
}

test("hosts that start together on an empty database migrate it once", async () => {
  const env = { ...(await freshEnvironment({ migrated: false })), TROUPE_TOKEN: OWNER_TOKEN };
  const hosts = await Promise.all([1, 2, 3].map(() => startHost({ env, port: 0, hostname: "127.0.0.1" })));
  for (const host of hosts) onTestFinished(host.stop);
  const api = apiClient();
  await api.attach(hosts[0].url);

  expect((await api.call("host_list")).items).toHaveLength(3);
  expect((await api.call("profile_list")).items).toHaveLength(5);
});

test("a host whose lease is renewed while it is still starting has one set of workers, and lets go of them", async () => {
  const env = { ...(await freshEnvironment()), TROUPE_TOKEN: OWNER_TOKEN, TROUPE_LEASE: "1s" };
  const url = env.TROUPE_DATABASE_URL;
  const blocker = new pg.Client(url);
  await blocker.connect();
  await blocker.query("begin; lock table graphile_worker.migrations");
  const starting = startHost({ env, port: 0, hostname: "127.0.0.1" });
  const renewals = new Set();
  const renewal = async () => renewals.add((await query(url, "select expires_at from hosts")).rows[0]?.expires_at).size;
  await expect.poll(renewal, { timeout: 20_000 }).toBeGreaterThan(4);
  await blocker.end();

  await (await starting).stop();

  const connections =
    "select from pg_stat_activity where datname = current_database() and application_name like 'host%'";
  await expect.poll(async () => (await query(url, connections)).rowCount, { timeout: 20_000 }).toBe(0);
});

test("an ask, its answer, an approval and streamed text cross from host to host", async () => {
  const speech = pause();
  const first = await startWorld({
    team: { workspace: folder() },
    script: {
      ann: [
        use("ask_teammate", { to: "pat", question: "Which port?" }),
        use("write_file", { path: "port", content: "80" }),
        { text: "Port 80 it is.", endsWhen: speech.reply },
      ],
    },
  });
  const pat = await first.seat("pat");
  await first.post("Go", { to: "ann" });
  const question = await first.message("Which port?");

  const second = await joinWith(first);
  await second.caller(pat.token)("answer_teammate", { question_id: question.id, text: "80" });
  await second.call("approval_decide", { id: (await second.approval("action")).id, verdict: "approve" });
  const streamed = () =>
    second.events
      .filter(({ type }) => type === "turn.text")
      .map(({ data }) => data.text)
      .join("");
  await second.until(() => streamed() === "Port 80 it is.");
  speech.release();

  expect(await second.turn("ann")).toMatchObject({ status: "completed" });
  expect(await second.turns("ann")).toHaveLength(1);
});

test("a host that is full passes turns on until one has room, and each is run once", async () => {
  const steps = { ann: pause(), bob: pause(), cy: pause() };
  const script = Object.fromEntries(Object.entries(steps).map(([name, step]) => [name, [step]]));
  const first = await startWorld({ env: { TROUPE_CONCURRENCY: "1" }, script });
  await Promise.all([joinWith(first), joinWith(first)]);

  await first.call("team_post", { text: "Report" });
  await Promise.all(Object.values(steps).map((step) => step.reached));
  for (const [name, step] of Object.entries(steps)) step.release(`${name} reports.`);
  for (const name of Object.keys(steps)) await first.message(`${name} reports.`);

  const { rows } = await query(
    first.env.TROUPE_DATABASE_URL,
    "select host_id from turns where member in ('ann', 'bob', 'cy')",
  );
  expect([rows.length, new Set(rows.map((row) => row.host_id)).size]).toEqual([3, 3]);
});

test("a host that stays full passes on a member's later mail too", async () => {
  const [long, later] = [pause(), ["First.", "Second.", "Third."]];
  const full = await startWorld({ env: { TROUPE_CONCURRENCY: "1" }, script: { ann: [long], bob: later } });
  await full.post("Take your time", { to: "ann" });
  await long.reached;
  await joinWith(full);

  for (const reply of later) {
    await full.post("Report", { to: "bob" });
    await full.message(reply);
  }
  expect(full.model.requestsOf("bob")).toHaveLength(3);
  long.release("");
});

test("one host interrupts a turn that another is running", async () => {
  const thinking = pause();
  const first = await startWorld({ script: { ann: [thinking] } });
  await first.post("Go");
  const request = await thinking.reached;

  await (await joinWith(first)).call("team_interrupt");

  await request.closed;
  expect(await first.turn("ann")).toMatchObject({ status: "interrupted" });
});

test("a host that joins or leaves disturbs no attempt but its own", async () => {
  const working = pause();
  const first = await startWorld({
    team: { workspace: repository(), permission: "edits" },
    script: { ann: [working, ""] },
  });
  const { id } = await first.call("graph_create", { name: "G", tasks: [{ key: "a", subject: "A", mutates: true }] });
  const graph = follow(first, await first.call("graph_start", { graph_id: id }));
  await working.reached;

  await (await joinWith(first)).stop();
  expect((await graph.node("a")).attempts).toMatchObject([{ status: "working" }]);

  const third = await joinWith(first);
  await first.stop();
  await follow(third, { id }).attempt("a", 1, "uncertain");
});

test("a timer is a stored job, which any host can run", async () => {
  const world = await startWorld();
  const { nextRunAt } = await world.call("schedule_create", { when: "every:1h", text: "Hourly" });
  const timers = "select run_at from graphile_worker.jobs where task_identifier = 'tend' and key not like '%@now'";

  await expect
    .poll(async () => (await query(world.env.TROUPE_DATABASE_URL, timers)).rows, { timeout: 20_000 })
    .toEqual([{ run_at: new Date(nextRunAt) }]);
});

test("a job that has no tries left is not kept for ever", async () => {
  const world = await startWorld();
  const sql = (statement) => query(world.env.TROUPE_DATABASE_URL, statement);
  await sql("select graphile_worker.add_job('tend', '{}', run_at => now() + interval '1 day')");
  await sql(
    "select graphile_worker.permanently_fail_jobs(array(select id from graphile_worker.jobs where key is null))",
  );
  const spent = async () => (await sql("select from graphile_worker.jobs where attempts >= max_attempts")).rowCount;
  expect(await spent()).toBeGreaterThan(0);

  await world.restart();

  await expect.poll(spent, { timeout: 20_000 }).toBe(0);
});

test("a member's turns go only to a host that has its CLI, and status says when none has", async () => {
  const bare = folder();
  for (const name of ["git", "sh"]) symlinkSync(which.sync(name), join(bare, name));
  const first = await startWorld({ env: { PATH: bare } });
  await first.call("team_member_add", { name: "ann", backend: "claude-code" });
  await first.post("Go");
  expect((await first.state("ann", "parked")).detail).toContain("No host that is up has its CLI, claude");
  expect(await first.turns("ann")).toEqual([]);

  // A program that is there, and says that it is too old, shows which host took the turn.
  const old = join(folder(), "claude");
  writeFileSync(old, "#!/bin/sh\necho 0.0.1\n", { mode: 0o755 });
  await joinWith(first, { TROUPE_CLAUDE_BIN: old });
  for (let nth = 1; nth <= 4; nth++) {
    expect((await first.turn("ann", nth)).cause).toContain("It is 0.0.1");
    await first.call("team_resume");
  }
});

test("work waits while no host has the workspace, and goes on when one starts that has", async () => {
  const workspace = folder();
  const first = await startWorld({ team: { workspace }, script: { ann: ["Here."] } });
  rmSync(workspace, { recursive: true });
  await first.post("Go");
  expect((await first.state("ann", "parked")).detail).toContain(`No host that is up has its workspace ${workspace}`);

  mkdirSync(workspace);
  await joinWith(first);
  await first.message("Here.");
  expect(await first.approvals()).toEqual([]);
});

test("one host polls Telegram, another takes over, and each message is pushed once", async () => {
  const bot = await botApi();
  const first = await startWorld({ env: { ...bot.env, TROUPE_LEASE: "5s" } });
  const second = await joinWith(first);
  await bot.bind(second);
  expect((await first.call("host_list")).items.map((host) => host.duties)).toEqual([["telegram"], []]);
  expect(bot.mostPollers).toBe(1);

  const ann = await first.seat("ann");
  for (const text of ["One", "Two", "Three"]) await ann("message_teammate", { kind: "escalation", text });
  const push = await bot.hears("Three");
  await second.until(async () => (await second.call("telegram_get")).unsent === 0);
  expect(bot.sent).toHaveLength(4);

  await first.stop();
  bot.say("Carry on", { reply_to_message: push });
  await second.message("Carry on");
});
