import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../support/places.ts";
import { binaries } from "../support/postgres.js";
import { campaign } from "./campaign.ts";

const isFull = process.env.npm_lifecycle_event === "chaos";
const timeout = isFull ? 3 * 60 * 60_000 : 5 * 60_000;

for (const [engine, full] of [
  ["sqlite", 500],
  ["postgres", 200],
]) {
  const kills = Number(process.env.KILLS ?? (isFull ? full : 4));
  test.skipIf(engine === "postgres" && !binaries)(
    `on ${engine}, ${kills} kills lose nothing`,
    { timeout },
    async () => {
      const { findings, acknowledged, stored } = await campaign({ engine, kills });

      expect(findings).toEqual({});
      expect(acknowledged.posts).toBeGreaterThan(kills);
      expect(stored.turns.completed).toBeGreaterThan(kills / 2);
    },
  );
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
  const { findings } = await campaign({ engine: "sqlite", kills: 5, main: brokenBuild(), patience: 5000 });

  expect(Object.keys(findings)).toEqual(
    expect.arrayContaining(["writes", "mail", "turns", "owners", "contracts", "loose"]),
  );
});
