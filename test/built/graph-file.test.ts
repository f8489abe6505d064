import { join } from "node:path";
import { expect } from "vitest";
import { cli } from "../support/built.ts";
import { folder, freshEnvironment, test } from "../support/places.ts";

test("a fault in a graph's file is reported with its line", async () => {
  const troupe = cli(await freshEnvironment());
  await troupe("team", "create", "web");
  const start =
    "\ufeff\r\ntasks:\r\n  - key: a\r\n    subject: A\r\n    description:\r\n  - key: b\r\n    subject:\u00a0B\r\n";
  const faults = {
    [`${start}    after: [c]`]: 'line 8: tasks.1.after: no task has the key "c"',
    [`${start}    asignee: ann`]: "line 8: tasks.1: Unrecognized key",
    [`${start}    after: b`]: "line 8: tasks.1.after: these make a cycle",
    [`${start}    subject: Again`]: "line 8: Map keys must be unique",
    '{"tasks": [\n{"key": "a"}]}': "line 2: tasks.0.subject: is required",
  };
  for (const [text, message] of Object.entries(faults)) {
    const { stderr, exitCode } = await troupe.run(["graph", "create", "web", join(folder({ plan: text }), "plan")]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
  }
  expect(await troupe.json("graph", "create", "web", join(folder({ "plan.yaml": start }), "plan.yaml"))).toMatchObject({
    name: "plan",
    counts: { pending: 2 },
  });
});
