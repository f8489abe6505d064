import fc from "fast-check";
import { expect, test } from "vitest";
import { nextFiring } from "../../src/domain/schedules/timetable.ts";
import { DEFAULT_TIMING, timingOf, whenInWords, whenOf } from "../../web/src/scheduler/timing.ts";
import { afterSaving, conflictsIn, withEdit } from "../../web/src/ui/edits.ts";
import { fieldErrors, hostWords } from "../../web/src/ui/host-words.ts";

const [task, approval, contract] = ["task_1k0123456789abc", "apr_1k0123456789abc", "ct_1k0123456789abc"];
const seeded = { seed: 22, numRuns: 300 };

test.for([
  [
    `It waits for your approval (${approval}): ann wants to run: ls`,
    "It waits for your approval: ann wants to run: ls",
  ],
  [`${approval} was already approved.`, "The request was already approved."],
  [
    `ann has not revised the rejected contract ${contract}, "API", which task ${task}, "Index", waits for.`,
    'ann has not revised the rejected contract "API" which task "Index" waits for.',
  ],
  [`ann has not revised the rejected contract ${contract}.`, "ann has not revised the rejected contract."],
  [`bob rejected contract ${contract}.`, "bob rejected the contract."],
  [`${task} still blocks ${task}, "Index".`, 'The task still blocks "Index".'],
  [
    `ann has not finished task ${task}, "Index", even after a reminder.`,
    'ann has not finished task "Index" even after a reminder.',
  ],
  [
    `Task ${task}, "Index", is yours and is ready. Read it with task_get, and complete it with task_update.`,
    'Task "Index" is yours and is ready.',
  ],
  [
    "The operator paused ann. To go on, resume ann: troupe team resume web-app ann",
    "The operator paused ann. To go on, resume ann.",
  ],
  [
    "web-app has no workspace. Give it one with: troupe team set --workspace.",
    "web-app has no workspace. Give it one in Team settings.",
  ],
  [
    "It is not connected to a forge. Run: troupe forge connect",
    "It is not connected to a forge. Go to Team settings, under Forge.",
  ],
  ["Set the price (troupe price ollama/qwen3.5), or a budget in tokens.", "Set the price, or a budget in tokens."],
  ["That link has expired. Get another with: troupe open", "That link has expired. Get another with: troupe open"],
  ['The check "pytest test_task_list.py" exited with 1.', 'The check "pytest test_task_list.py" exited with 1.'],
])("the host's %j is put in the page's words", ([text, words]) => expect(hostWords(text)).toBe(words));

test("what a member wrote is not reworded, whatever it names", () => {
  const question = 'ann asks you, on "db": May I go on? Use session_token no more. See: troupe team set.';
  expect(hostWords(question)).toBe(question);
});

test("a time is shown as people write it", () =>
  expect(hostWords("It tries again at 2030-01-15T12:00:00.000Z.")).toMatch(
    /^It tries again at Jan 1[56], \d+:\d\d\s[AP]M\.$/,
  ));

test("text with nothing of a machine in it is left as it is", () => {
  const prose = fc.stringMatching(/^[A-Z][a-z ,"]{0,60}[a-z][.?]$/).filter((text) => !text.includes("troupe"));
  fc.assert(
    fc.property(prose, (text) => hostWords(text) === text),
    seeded,
  );
});

test("a refusal is shared out among the fields that it names, and the rest is kept", () =>
  expect(
    fieldErrors("model_id: must be PROVIDER/ID. network.1: is no domain. role_id: is required.", [
      "model_id",
      "network",
    ]),
  ).toEqual({
    byField: { model_id: "Must be PROVIDER/ID.", network: "Entry 2: is no domain." },
    rest: "Role: is required.",
  }));

test("however typing and others' saves interleave, a save without a conflict overwrites only what the typist had seen", () => {
  const step = fc.record({
    by: fc.constantFrom("me", "other", "save"),
    name: fc.constantFrom("a", "b"),
    text: fc.constantFrom("x", "y", "z"),
  });
  const run = (steps) => {
    const saved = { a: "x", b: "x" };
    const seen = {};
    let edits = {};
    for (const { by, name, text } of steps) {
      if (by === "other") saved[name] = text;
      if (by === "me") {
        if (!(name in edits)) seen[name] = saved[name];
        edits = withEdit(edits, name, { label: name, from: saved[name], to: text });
      }
      if (by !== "save" || conflictsIn(edits, saved).length > 0) continue;
      for (const [field, { to }] of Object.entries(edits)) {
        expect([seen[field], to]).toContain(saved[field]);
        saved[field] = to;
      }
      edits = afterSaving(edits, edits);
      expect(edits).toEqual({});
    }
  };
  fc.assert(fc.property(fc.array(step, { minLength: 5, maxLength: 20 }), run), seeded);
});

test("whatever is chosen in the schedule form is one that the host takes, and reads back the same", () => {
  const number = (min, max) => fc.integer({ min, max }).map(String);
  const chosen = fc.record({
    repeat: fc.constantFrom("weekly", "weekdays", "daily", "monthly", "interval"),
    time: fc.tuple(number(0, 23), number(0, 59)).map((parts) => parts.map((part) => part.padStart(2, "0")).join(":")),
    weekday: number(0, 6),
    day: number(1, 31),
    count: number(1, 300),
    unit: fc.constantFrom("m", "h", "d"),
  });
  const check = (fields) => {
    const when = whenOf({ ...DEFAULT_TIMING, ...fields });
    expect(nextFiring({ timing: when, timezone: "UTC", created_at: 0 }, 0)).toBeGreaterThan(0);
    expect([whenOf(timingOf(when)), timingOf(when).repeat]).toEqual([when, fields.repeat]);
  };
  fc.assert(fc.property(chosen, check), { ...seeded, numRuns: 60 });
  expect(["every:15", "cron:*/5 * * * *"].map(whenInWords)).toEqual([
    "Every 15 seconds",
    "By the expression */5 * * * *",
  ]);
});
