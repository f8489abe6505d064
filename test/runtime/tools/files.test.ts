import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect } from "vitest";
import { folder, repository, test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const resultsOf = (turn) => turn.steps.filter((step) => step.kind === "tool").map((step) => step.text);

async function perform(workspace, steps, env = {}) {
  const world = await startWorld({ env, team: { workspace, permission: "edits" }, script: { ann: [...steps, ""] } });
  await world.post("Go");
  return resultsOf(await world.turn("ann"));
}

const read = (...path) => readFileSync(join(...path), "utf8");

test("a member reads, finds, searches, writes and edits", async () => {
  const workspace = repository({
    ".gitignore": "build/\n",
    "build/out.ts": "needle",
    "src/(app)/a.ts": "one\nneedle\nthree\n",
  });
  const results = await perform(workspace, [
    use("find_files", { pattern: "*.ts" }),
    use("search_files", { pattern: "(?i)NEED+le", glob: "src/(app)/**" }),
    use("read_file", { path: "src/(app)/a.ts", from_line: 2, lines: 1 }),
    use("edit_file", { path: "src/(app)/a.ts", old_text: "needle", new_text: "$& two" }),
    use("edit_file", { path: "src/(app)/a.ts", old_text: "e", new_text: "E" }),
    use("write_file", { path: "deep/er/b.txt", content: "new" }),
  ]);
  expect(results).toEqual([
    "src/(app)/a.ts",
    "src/(app)/a.ts:2: needle",
    "needle\n\n[3 lines in all. Go on with from_line 3.]",
    "Changed src/(app)/a.ts.",
    expect.stringContaining("occurs 3 times"),
    "Created deep/er/b.txt.",
  ]);
  expect(read(workspace, "src/(app)/a.ts")).toBe("one\n$& two\nthree\n");
  expect(read(workspace, "deep/er/b.txt")).toBe("new");
});

test("an edit keeps a file's BOM and CRLF, and a file in another encoding is left alone", async () => {
  const latin = Buffer.from("caf\xe9", "latin1");
  const workspace = folder({ "win.txt": "\ufeffa\r\nb\r\nc\r\n", "latin.txt": latin });
  const [, refused] = await perform(workspace, [
    use("edit_file", { path: "win.txt", old_text: "a\nb", new_text: "x\ny" }),
    use("edit_file", { path: "latin.txt", old_text: "caf", new_text: "t" }),
  ]);
  expect(read(workspace, "win.txt")).toBe("\ufeffx\r\ny\r\nc\r\n");
  expect(refused).toContain("latin.txt is not UTF-8");
  expect(readFileSync(join(workspace, "latin.txt"))).toEqual(latin);
});

test("no path or symlink leads out of the workspace, into .git, or into the state folder", async () => {
  const outside = folder({ "secret.txt": "SECRET" });
  const workspace = repository({ "state/keep": "SECRET" });
  symlinkSync(outside, join(workspace, "door"));
  symlinkSync(join(outside, "secret.txt"), join(workspace, "alias.txt"));
  symlinkSync(join(outside, "new.txt"), join(workspace, "dangling.txt"));
  symlinkSync(".git", join(workspace, "meta"));
  const closed = [
    `../${basename(outside)}/secret.txt`,
    join(outside, "secret.txt"),
    "door/secret.txt",
    "alias.txt",
    "state/keep",
  ];
  const unwritable = [
    ...closed,
    "door/new.txt",
    "dangling.txt",
    ".git/hooks/pre-commit",
    ".GIT/config",
    "meta/config",
    "sub/.git",
  ];
  const globs = ["../*/*", `${outside}/*`, "door/*", "{door,state}/**", "**"];

  const results = await perform(
    workspace,
    [
      { calls: closed.map((path) => ({ tool: "read_file", input: { path } })) },
      { calls: unwritable.map((path) => ({ tool: "write_file", input: { path, content: "x" } })) },
      { calls: globs.map((glob) => ({ tool: "search_files", input: { pattern: "SECRET", glob } })) },
    ],
    { TROUPE_HOME: join(workspace, "state") },
  );
  expect(results).toHaveLength(closed.length + unwritable.length + globs.length);
  for (const result of results)
    expect(result).toMatch(
      /outside your workspace|inside your workspace|writes to \.git|cannot be followed|Nothing matches/,
    );
  expect(read(outside, "secret.txt")).toBe("SECRET");
  expect(existsSync(join(outside, "new.txt"))).toBe(false);
});

test("an edit to a file that changed since it was read is refused", async () => {
  const workspace = folder({ "a.txt": "one" });
  const write = use("write_file", { path: "a.txt", content: "mine" });
  const meanwhile = () => {
    writeFileSync(join(workspace, "a.txt"), "theirs");
    return write;
  };
  const results = await perform(workspace, [
    use("read_file", { path: "a.txt" }),
    meanwhile,
    use("read_file", { path: "a.txt" }),
    write,
  ]);
  expect(results).toEqual([
    "one",
    expect.stringContaining("has changed since you read it"),
    "theirs",
    "Changed a.txt.",
  ]);
});

test("a member cannot write over a teammate's file without reading it", async () => {
  const workspace = folder();
  const write = (content) => [use("write_file", { path: "a.txt", content }), ""];
  const world = await startWorld({
    team: { workspace, permission: "edits" },
    script: { ann: write("ann"), bob: write("bob") },
  });
  await world.post("Go");
  const results = [...resultsOf(await world.turn("ann")), ...resultsOf(await world.turn("bob"))].sort();
  expect(results).toEqual([
    "Created a.txt.",
    expect.stringContaining(`a.txt was written by ${read(workspace, "a.txt")}`),
  ]);
});

test("a safe member's write parks with its diff, and happens only if approved", async () => {
  const workspace = folder({ "a.txt": "old\n" });
  const write = (content) => use("write_file", { path: "a.txt", content });
  const world = await startWorld({ team: { workspace }, script: { ann: [write("bad\n"), write("good\n"), ""] } });
  await world.post("Go");
  const first = await world.approval("action");
  expect(first.body).toContain("-old\n+bad");
  await world.call("approval_decide", { id: first.id, verdict: "reject", comment: "Not that." });
  const second = await world.approval("action");
  expect(read(workspace, "a.txt")).toBe("old\n");
  await world.call("approval_decide", { id: second.id, verdict: "approve" });
  expect(resultsOf(await world.turn("ann"))).toEqual([
    "Not done: the operator did not allow it. Comment: Not that.",
    "Changed a.txt.",
  ]);
  await world.quiet();
  expect(await world.turns("ann")).toHaveLength(1);
});

test("a member with no workspace is offered no workspace tools, and one whose workspace is gone is parked", async () => {
  const world = await startWorld({ script: { ann: [""] } });
  await world.post("Go");
  await world.turn("ann");
  expect(world.model.requests[0].tools).not.toContain("read_file");

  const workspace = folder();
  await world.call("team_update", { workspace });
  rmSync(workspace, { recursive: true });
  await world.post("Again");
  expect((await world.state("ann", "parked")).detail).toContain(`ts workspace ${workspace}`);
});
