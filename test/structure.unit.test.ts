import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, test as plainTest } from "vitest";
import { attemptStages } from "../src/core/vocabulary.ts";
import { stages } from "../src/domain/tasks/graphs/stages.ts";
import { folder, read, test, write } from "./support/places.ts";

const lintOrder = (files) =>
  execa(process.execPath, [resolve("scripts/import-order.js")], { cwd: folder(files), reject: false });

test.each([
  ["src/domain/teams/a.ts", 'import type { A } from "../tasks/graphs/a.ts";', "teams may not import tasks"],
  ["src/domain/spend/a.ts", 'export * from "../messaging/a.ts";', "spend may not import messaging"],
  ["src/domain/turns/a.ts", 'await import("../invoke.ts");', "turns may not import its loose files"],
  ["src/store/a.ts", 'import "../workspace/a.ts";', "store may not import workspace"],
  ["src/domain/novel/a.ts", 'import { a } from "../kernel/a.ts";', "src/domain/novel has no place"],
])("lint fails if %s has %s", async (file, text, problem) => {
  expect(await lintOrder({ [file]: text })).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(problem) });
});

test("lint passes an import from further down", async () => {
  expect((await lintOrder({ "src/domain/tasks/graphs/a.ts": 'import { a } from "../../teams/a.ts";' })).exitCode).toBe(
    0,
  );
});

test("a stage, a step of the host's, an inbox item or a block that is added without its handling does not compile", async () => {
  const copy = folder();
  for (const name of ["src", "tsconfig.json", "package.json"]) cpSync(name, join(copy, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  const add = (file, before, more) => write(copy, { [file]: read(copy, file).replace(before, `$&${more}`) });
  add("src/core/vocabulary.ts", "attemptStages = [", '"unlisted", "unrun",');
  add("src/core/vocabulary.ts", "type BlockCause =", '"uncleared" |');
  add("src/store/tables/approvals.ts", "type ApprovalDetail =", '| { about: "unhandled" }');
  add(
    "src/domain/tasks/graphs/stages.ts",
    "const stages = {",
    'unrun: { runBy: "host", lease: "graph", afterCrash: "repeat", next: [] },',
  );

  const { stdout } = await execa(resolve("node_modules/.bin/tsc"), ["--noEmit"], { cwd: copy, reject: false });
  for (const [file, name] of [
    ["stages", "unlisted"],
    ["step-runner", "unrun"],
    ["handlers", "unhandled"],
    ["handlers", "uncleared"],
  ])
    expect(stdout).toMatch(new RegExp(`${file}\\.ts.*(\\n .*)*Property '${name}' is missing`));
});

plainTest("the diagram of an attempt's stages shows the table, less the cancelling that can end any stage", () => {
  const drawn = readFileSync("docs/reference/data-model.md", "utf8").match(/^ {2}\w+ --> \w+$/gm);
  const listed = attemptStages.flatMap((from) =>
    stages[from].next.filter((to) => to !== "cancelled").map((to) => `  ${from} --> ${to}`),
  );
  expect(drawn).toEqual(listed);
});
