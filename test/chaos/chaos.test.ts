import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { useGitea } from "../support/forges/gitea.ts";
import { folder } from "../support/places.ts";
import { binaries } from "../support/postgres.js";
import { canSandbox, hasAgents, hasGitea, hasPrlimit } from "../support/programs.ts";
import { campaign } from "./campaign.ts";

const isFull = process.env.npm_lifecycle_event === "chaos";
const timeout = isFull ? 3 * 60 * 60_000 : 10 * 60_000;

const newRepository = useGitea();
const hasClis = hasAgents && canSandbox;
/** A campaign leaves out what is not installed, and the test of that part is skipped. */
const parts = { newRepository: hasGitea && newRepository, withClis: hasClis, withFullDisks: hasPrlimit };

for (const [engine, full] of [
  ["sqlite", 500],
  ["postgres", 200],
]) {
  const kills = Number(process.env.KILLS ?? (isFull ? full : 4));
  describe.skipIf(engine === "postgres" && !binaries)(`on ${engine}`, { timeout }, () => {
    let running;
    const outcome = () => {
      running ??= campaign({ ...parts, engine, kills });
      return running;
    };

    test(`${kills} kills lose nothing`, async () => {
      const { findings, acknowledged, stored } = await outcome();
      expect(findings).toEqual({});
      expect(acknowledged.posts).toBeGreaterThan(kills);
      expect(stored.turns.completed).toBeGreaterThan(kills / 2);
    });

    test.skipIf(!hasPrlimit)("writes failed on a full disk", async () => {
      expect((await outcome()).dealt.failedWrites).toBeGreaterThan(0);
    });

    test.skipIf(!hasClis)("each coding CLI had a turn cut off, and finished another", async () => {
      const both = { "cut-off": expect.any(Number), completed: expect.any(Number) };
      const { dealt, stored } = await outcome();
      expect(dealt.killsOfClis).toBeGreaterThanOrEqual(2);
      expect(stored.cliTurns).toMatchObject({ "claude-code": both, codex: both });
    });

    test.skipIf(!hasGitea)("a graph was published though its host died as the pull request opened", async () => {
      const { dealt, acknowledged } = await outcome();
      expect(dealt.killsOfPublishers).toBeGreaterThan(0);
      expect(acknowledged.publishes).toBeGreaterThan(0);
    });

    if (engine === "postgres")
      test("connections went silent, for a while and for good", async () => {
        const { dealt } = await outcome();
        expect(dealt.connectionsStalled).toBeGreaterThan(0);
        expect(dealt.connectionsSilenced).toBeGreaterThan(0);
      });
  });
}

/** A file of the build, some of its text, and what to put there instead. */
const SABOTAGE = [
  // One post in five is acknowledged and not stored.
  [
    "domain/messaging/message-log.js",
    'await insertRows(context.tx, "messages"',
    'if (!/^mail-\\d*[05]$/.test(message.text)) await insertRows(context.tx, "messages"',
  ],
  // Another reaches nobody.
  [
    "domain/messaging/message-log.js",
    'deliveries === "held" ? [] :',
    'deliveries === "held" || /^mail-\\d*[37]$/.test(draft.text) ? [] :',
  ],
  // A crash leaves its turns open, and the next turn starts regardless.
  ["domain/workflows/crash-recovery.js", "for (const turn of turns)", "for (const turn of [])"],
  [
    "domain/turns/turns.js",
    '.where("ended_at", "is", null)',
    '.where("ended_at", "is", null).where("started_at", ">", Date.now() - process.uptime() * 1000)',
  ],
  ["domain/turns/turn-start.js", "previous?.ended_at === null", "false"],
  ["store/migrations/001-host.js", "create unique index one_turn_a_member", "create index one_turn_a_member"],
  // Every claim wins.
  ["domain/tasks/board/operations.js", "task.revision !== input.expected_revision", "false"],
  ["domain/tasks/board/operations.js", "if (reason)", "if (false)"],
  // A verdict counts for whichever version is the latest.
  ["domain/contracts/verdicts.js", "judged !== contract.version", "false"],
  // A pull request lacks its graph's last commit.
  ["domain/workflows/forges/publishing.js", "remote.push(tip, branch,", 'remote.push(tip + "~", branch,'],
  // A CLI does not notice that its host has died.
  ["workspace/processes/tether.child.js", "process.ppid === Number(host)", "true"],
  // After one commit has failed, the database is read-only for good.
  [
    "store/sqlite/driver.js",
    'this.#run("commit");',
    'try { this.#run("commit"); } catch (error) { this.#run("pragma query_only = 1"); throw error; }',
  ],
];

function brokenBuild(sabotage = SABOTAGE) {
  const copy = folder();
  for (const name of ["dist", "catalog", "package.json"]) cpSync(name, join(copy, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  for (const [file, sound, broken] of sabotage) {
    const path = join(copy, "dist", file);
    const code = readFileSync(path, "utf8");
    expect(code.split(sound).length - 1, `${file} must hold ${sound}`).toBeGreaterThan(0);
    writeFileSync(
      path,
      code.replace(sound, () => broken),
    );
  }
  return join(copy, "dist/main.js");
}

test("a piece of sabotage that no longer applies fails the test", () => {
  expect(() => brokenBuild([["main.js", "no such text", ""]])).toThrow("main.js must hold no such text");
});

test("the checker finds each kind of fault in a build that is broken on purpose", { timeout }, async () => {
  const { findings } = await campaign({ ...parts, engine: "sqlite", kills: 5, main: brokenBuild(), patience: 5000 });

  const rules = ["writes", "mail", "turns", "owners", "contracts", "loose"];
  const ofParts = [hasGitea && "pulls", hasClis && "clis", hasPrlimit && "recovery"].filter(Boolean);
  expect(Object.keys(findings)).toEqual(expect.arrayContaining([...rules, ...ofParts]));
  if (hasClis) expect(findings.clis).toContain("cleo's CLI outlived its host");
});

// This takes another campaign, which the short run has no time for.
if (isFull)
  test.skipIf(!binaries)("the checker finds a host that listens on a silent connection", { timeout }, async () => {
    const main = brokenBuild([["store/postgres/notifications.js", "await watchForSilence(client, this.config);", ""]]);
    const { findings } = await campaign({ engine: "postgres", kills: 1, main, patience: 60_000 });

    expect(findings.loose).toContain("a host still holds a silent connection");
  });
