import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, folder, git, read, repository, test, write } from "../support/places.ts";
import { withSubmodule } from "../support/repositories.ts";

const monorepo = { "web/index.html": "web\n", "api/server.js": "api\n", "README.md": "top\n" };

test("a task in a sparse checkout adds its one file, and the checkout stays sparse", async () => {
  const world = await workshop({}, monorepo);
  git(world.workspace, "sparse-checkout", "set", "web");
  await world.land(await world.finished({ "web/new.txt": "new\n" }));
  expect(git(world.workspace, "diff", "--name-status", "ORIG_HEAD", "main")).toBe("A\tweb/new.txt");
  expect(readdirSync(world.workspace).sort()).toEqual([".git", "README.md", "web"]);
  expect(read(world.workspace, "web/new.txt")).toBe("new\n");
  expect(git(world.workspace, "status", "--porcelain")).toBe("");
});

test.each([[[]], [["--sparse-index"]]])("a sync in a sparse checkout %j deletes nothing outside it", async (flags) => {
  const world = await workshop({}, { ...monorepo, ".squad/notes/old.md": "old\n" });
  git(world.workspace, "sparse-checkout", "set", ...flags, "web");
  write(world.workspace, { ".squad/new.md": "new\n" });
  const { changes, fingerprint } = await world.call("sync_status");
  expect(changes).toMatchObject([{ path: ".squad/new.md", status: "added" }]);
  await world.call("sync_commit", { fingerprint });
  expect(git(world.workspace, "show", "--name-status", "--format=")).toBe("A\t.squad/new.md");
  expect(git(world.workspace, "status", "--porcelain")).toBe("");
});

test.each([
  ["makes it sparse", (cwd) => git(cwd, "sparse-checkout", "set", "web")],
  ["deletes its .git", (cwd) => rmSync(join(cwd, ".git"), { recursive: true })],
  ["commits on another branch", (cwd) => [git(cwd, "switch", "-qc", "mine"), commit(cwd, { "web/index.html": "x" })]],
  ["hides the file from git", (cwd) => git(cwd, "update-index", "--assume-unchanged", "web/index.html")],
  ["leaves git's index locked", (cwd) => write(cwd, { ".git/index.lock": "" })],
])("exactly what is on disk is merged when a member %s", async (_, meddle) => {
  const world = await workshop({}, monorepo);
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  meddle(attempt.worktree);
  await handIn(world.ann, attempt, { "web/index.html": "new\n" });
  await graph.reaches("completed");
  expect(git(world.workspace, "diff", "--name-status", "main", graph.branch)).toBe("M\tweb/index.html");
  expect(git(world.workspace, "show", `${graph.branch}:web/index.html`)).toBe("new");
});

test("a file whose name is not UTF-8, and a folder that becomes a file, are merged", async () => {
  const world = await workshop({}, monorepo);
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  writeFileSync(Buffer.concat([Buffer.from(`${attempt.worktree}/caf`), Buffer.from([0xe9])]), "latin\n");
  rmSync(join(attempt.worktree, "api"), { recursive: true });
  await handIn(world.ann, attempt, { api: "a file now\n" });
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual(["README.md", "api", '"caf\\351"', "web/index.html"]);
});

test("work that git ignores goes back with the file named, and is merged once it is not ignored", async () => {
  const world = await workshop({ check: "test -f src/lib/price.js" }, { ".gitignore": "lib/\n" });
  const graph = await runGraph(world, [change("a", "ann", { max_attempts: 4 })]);
  const attempt = await graph.attempt("a");
  await handIn(world.ann, attempt, { "src/lib/price.js": "price\n" });
  expect((await world.message("Nothing would be merged")).text).toContain("src/lib/price.js");

  await handIn(world.ann, await graph.attempt("a", 2), {});
  expect((await world.message("not once merged")).text).toContain("left out: src/lib/price.js");

  await handIn(world.ann, await graph.attempt("a", 3), { ".gitignore": "/lib/\n" });
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual([".gitignore", "src/lib/price.js"]);
});

test("an ignored file is merged if it was added on purpose, and otherwise is named and kept", async () => {
  const world = await workshop({}, { ".gitignore": "*.local\n" });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  write(attempt.worktree, { "wanted.local": "1" });
  git(attempt.worktree, "add", "-f", "wanted.local");
  await handIn(world.ann, attempt, { "notes.local": "mine" });
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual([".gitignore", "wanted.local"]);
  expect((await graph.evidence("a")).at(-1).text).toMatch(/Left out.*notes\.local.*is kept/);
  expect(read(attempt.worktree, "notes.local")).toBe("mine");
});

test("a folder with a stash in it is kept, and one with only a build's output is not", async () => {
  const world = await workshop(
    { check: "mkdir -p dist && echo built > dist/app.js" },
    { ".gitignore": "dist\nnode_modules\n" },
  );
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  const [stashed, built] = [await graph.attempt("a"), await graph.attempt("b")];
  write(stashed.worktree, { "idea.txt": "later" });
  git(stashed.worktree, "stash", "-u");
  await handIn(world.ann, stashed, { "a.txt": "a" });
  await handIn(world.bob, built, { "b.txt": "b", "dist/app.js": "built\n", "node_modules/x/index.js": "" });
  await graph.reaches("completed");
  expect((await graph.evidence("a")).at(-1).text).toContain("only there, on stash");
  expect([stashed, built].map(({ worktree }) => existsSync(worktree))).toEqual([true, false]);
});

test("what setup and checks leave behind is not the member's work, even once .gitignore is gone", async () => {
  const world = await workshop(
    {
      setup:
        "echo setup >> lock.txt; echo setup >> both.txt; rm -f gone.txt; touch stray.txt; mkdir -p deps; touch deps/x",
      check: "touch report.xml; test -f done.txt",
    },
    { ".gitignore": "deps\n", "lock.txt": "lock\n", "both.txt": "", "gone.txt": "" },
  );
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  await handIn(world.ann, attempt, { "both.txt": "member\n" });
  await handIn(world.ann, await graph.attempt("a", 2), { "done.txt": "", ".gitignore": "" });
  await graph.reaches("completed");
  expect(git(world.workspace, "diff", "--name-only", "main", graph.branch)).toBe(".gitignore\nboth.txt\ndone.txt");
  expect(existsSync(attempt.worktree)).toBe(false);
});

test.each([
  ["that is checked out", () => {}],
  [
    "that is not",
    (workspace) => [
      git(workspace, "submodule", "-q", "deinit", "--all", "-f"),
      rmSync(join(workspace, ".git/modules"), { recursive: true }),
    ],
  ],
])("a file written in a submodule %s goes back with the cause", async (_, arrange) => {
  const { workspace } = withSubmodule();
  arrange(workspace);
  const world = await workshop({ workspace });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  await handIn(world.ann, attempt, { "vendor/lib/fix.txt": "fix", "a.txt": "a" });
  expect((await world.message("is back with you")).text).toMatch(/inside a submodule.*vendor\/lib\/fix\.txt/);
  expect(read(attempt.worktree, "vendor/lib/fix.txt")).toBe("fix");
});

test("a submodule may be moved to a commit that others can get, but not to one made in the task's folder", async () => {
  const { workspace, newer } = withSubmodule();
  const world = await workshop({ workspace, check: "grep two vendor/lib/lib.txt" });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  const inner = join(attempt.worktree, "vendor/lib");
  commit(inner, { "lib.txt": "two, by hand\n" });
  await handIn(world.ann, attempt, {});
  expect((await world.message("is back with you")).text).toContain("cannot be merged: vendor/lib");

  git(inner, "checkout", "-q", newer);
  await handIn(world.ann, await graph.attempt("a", 2), {});
  await graph.reaches("completed");
  expect(git(workspace, "rev-parse", `${graph.branch}:vendor/lib`)).toBe(newer);
});

test("a new folder that is a repository of its own goes back, and is merged once it is not", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  git(attempt.worktree, "init", "-q", "scaffold");
  await handIn(world.ann, attempt, { "scaffold/main.rs": "fn main() {}" });
  expect((await world.message("is back with you")).text).toMatch(/repositories of their own.*scaffold\//);
  rmSync(join(attempt.worktree, "scaffold/.git"), { recursive: true });
  await handIn(world.ann, await graph.attempt("a", 2), {});
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toContain("scaffold/main.rs");
});

test("a workspace that its repository ignores is refused with the cause", async () => {
  const root = repository({ ".gitignore": "scratch/\n", "scratch/app/a.txt": "" });
  const world = await workshop({ workspace: join(root, "scratch/app") });
  const { message } = await refusal(world.call("graph_create", { name: "G", tasks: [change("a", "ann")] }));
  expect(message).toContain("ignores the workspace, scratch/app/");
});

test.each([
  ["that git may not merge", { "deps.lock": "ann\n" }, { "deps.lock": "bob\n" }],
  ["that is binary", { "deps.bin": "\0ann" }, { "deps.bin": "\0bob" }],
])(
  "a conflict in a file %s is unresolved until the file changes, or the operator accepts it",
  async (_, first, second) => {
    const world = await workshop({}, { ".gitattributes": "*.lock -merge\n", "deps.lock": "", "deps.bin": "\0" });
    const [[name, text]] = Object.entries(first);
    const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
    const attempts = [await graph.attempt("a"), await graph.attempt("b")];
    await handIn(world.ann, attempts[0], first);
    await graph.attempt("a", 1, "completed");
    await handIn(world.bob, attempts[1], second);
    const again = await graph.attempt("b", 2);
    git(again.worktree, "add", "-A");
    await handIn(world.bob, again, {});
    expect((await world.approval("escalation")).summary).toContain(`Conflicts remain in ${name}`);
    expect(git(world.workspace, "show", `${graph.branch}:${name}`)).toBe(text.trim());

    await graph.resolve("b", "accept");
    await graph.attempt("b", 3, "completed");
    expect(git(world.workspace, "show", `${graph.branch}:${name}`)).toBe(second[name].trim());
  },
);

test("a member cannot undo a teammate's work by resetting the merge that it was given", async () => {
  const world = await workshop();
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  const [first, second] = [await graph.attempt("a"), await graph.attempt("b")];
  await handIn(world.ann, first, { "shared.txt": "ann\n", "ann.txt": "" });
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, second, { "shared.txt": "bob\n" });
  await graph.attempt("b", 2);
  git(second.worktree, "reset", "-q", "--hard");
  await handIn(world.bob, second, { "shared.txt": "both\n" });
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual(["ann.txt", "shared.txt"]);
  expect(git(world.workspace, "log", "-p", graph.branch)).not.toContain("<<<<<<<");
});

test("a member with a workspace of its own is refused a task in the team's", async () => {
  const world = await workshop();
  const workspace = repository();
  for (const member_name of ["ann", "bob"]) await world.call("team_member_update", { member_name, workspace });
  const { message } = await refusal(world.call("graph_create", { name: "G", tasks: [change("a", "ann")] }));
  expect(message).toContain(`ann has a workspace of its own, ${workspace}`);

  const graph = await runGraph(world, [change("a")]);
  expect((await world.approval("stalled")).summary).toContain("has a workspace of its own");
  expect((await graph.node("a")).attempts).toEqual([]);
});

test("starting a graph says which uncommitted changes are left out", async () => {
  const world = await workshop();
  write(world.workspace, { "shared.txt": "edited\n", "new.txt": "" });
  const { id } = await world.call("graph_create", { name: "G", tasks: [change("a", "ann")] });
  const { warnings } = await world.call("graph_start", { graph_id: id });
  expect(warnings).toEqual([expect.stringContaining("changes to 2 files are left out: shared.txt, new.txt")]);
  await world.message(warnings[0]);
});

test("a branch named troupe stops neither a graph nor a standing worktree", async () => {
  const world = await workshop();
  const { id } = await world.call("graph_create", { name: "Early", tasks: [change("a", "bob")] });
  git(world.workspace, "branch", "troupe");
  expect((await world.call("graph_start", { graph_id: id })).branch).toMatch(/^troupe-early-/);
  await world.land(await world.finished({ "a.txt": "a" }));
  expect(read(world.workspace, "a.txt")).toBe("a");
  const { workspace } = await world.call("team_member_add", { name: "cy", worktree: true });
  expect(git(workspace, "status", "--porcelain", "--branch")).toMatch(/^## troupe-web-app-cy-\w+$/);
});

test("a graph goes on in a workspace that was moved and set again", async () => {
  const world = await workshop({ check: "git log -1" });
  const graph = await runGraph(world, [change("a", "ann"), change("b", "ann", { after: ["a"] })]);
  const attempt = await graph.attempt("a");
  const workspace = join(folder(), "moved");
  renameSync(world.workspace, workspace);
  await world.call("team_update", { workspace });
  await handIn(world.ann, attempt, { "a.txt": "a" });
  await handIn(world.ann, await graph.attempt("b"), { "b.txt": "b" });
  await graph.reaches("completed");
  await world.land(graph);
  expect(readdirSync(workspace).sort()).toEqual([".git", "a.txt", "b.txt", "shared.txt"]);
});

test.each([
  ["by git mv", (cwd) => git(cwd, "mv", "api", "server")],
  ["on disk", (cwd) => renameSync(join(cwd, "api"), join(cwd, "server"))],
])("a folder that is renamed %s keeps its files", async (_, rename) => {
  const world = await workshop({ setup: "touch stray.txt" }, monorepo);
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  rename(attempt.worktree);
  await handIn(world.ann, attempt, {});
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual(["README.md", "server/server.js", "web/index.html"]);
});

test("what setup made is merged once the member has written it too, and is named until then", async () => {
  const setup = "echo new > gen.txt; echo new > other.txt; echo locked > deps.lock";
  const world = await workshop({ setup }, { "gen.txt": "old\n", "other.txt": "old\n" });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  git(attempt.worktree, "add", "deps.lock");
  await handIn(world.ann, attempt, {});
  expect((await world.message("Nothing would be merged")).text).toMatch(/left out: .*deps\.lock.*run touch/);
  await handIn(world.ann, await graph.attempt("a", 2), { "gen.txt": "new\n", "deps.lock": "locked\n" });
  await graph.reaches("completed");
  expect(git(world.workspace, "diff", "--name-only", "main", graph.branch)).toBe("deps.lock\ngen.txt");
  expect((await graph.evidence("a")).at(-1).text).toContain("left out: other.txt");
});

/** Ann's files are merged first. Returns Bob's second attempt, which has caught up with them. */
async function inConflict(world, annsFiles, bobsFiles) {
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob")]);
  const [first, second] = [await graph.attempt("a"), await graph.attempt("b")];
  write(first.worktree, { "shared.txt": "ann\n", ...annsFiles });
  git(first.worktree, "add", "-f", "shared.txt", ...Object.keys(annsFiles));
  await handIn(world.ann, first, {});
  await graph.attempt("a", 1, "completed");
  await handIn(world.bob, second, { "shared.txt": "bob\n", ...bobsFiles });
  return { graph, again: await graph.attempt("b", 2) };
}

test("a conflict that setup resolves is resolved", async () => {
  const world = await workshop({ setup: "! grep -q '^<<<<<<<' shared.txt || echo both > shared.txt" });
  const { graph, again } = await inConflict(world, {}, {});
  await handIn(world.bob, again, {});
  await graph.reaches("completed");
  expect(git(world.workspace, "show", `${graph.branch}:shared.txt`)).toBe("both");
});

test("catching up overwrites no file of the member's, and a copied file is never merged", async () => {
  const world = await workshop(
    { copy: [".env", "secret.json"] },
    { ".gitignore": ".env\n*.local\n", "shared.txt": "" },
  );
  write(world.workspace, { ".env": "user\n", "secret.json": "user\n" });
  const { graph, again } = await inConflict(world, { "x.local": "ann\n" }, { "x.local": "bob\n", ".env": "bob\n" });
  expect(read(again.worktree, ".env")).toBe("bob\n");
  expect(read(again.worktree, "x.local")).toMatch(/bob\n=+\nann/);
  git(again.worktree, "stash", "-u");
  git(again.worktree, "stash", "pop");
  git(again.worktree, "add", "-A");
  await handIn(world.bob, again, { "shared.txt": "both\n", "x.local": "both\n" });
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual([".gitignore", "shared.txt", "x.local"]);
});

test("a folder that the member ignores and removes from git is no longer tracked", async () => {
  const world = await workshop({}, { "dist/app.js": "", "vendor/kept.js": "" });
  const graph = await runGraph(world, [change("a", "ann")]);
  const attempt = await graph.attempt("a");
  git(attempt.worktree, "rm", "-rq", "--cached", "dist");
  await handIn(world.ann, attempt, { ".gitignore": "dist\nvendor\n" });
  await graph.reaches("completed");
  expect(world.filesOn(graph.branch)).toEqual([".gitignore", "vendor/kept.js"]);
});

test("the team's check cannot pass on what an earlier merge built", async () => {
  const check = "mkdir -p dist; cp src/* dist/; test -f dist/util.js";
  const world = await workshop({ check }, { ".gitignore": "dist\n", "src/util.js": "" });
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob", { after: ["a"], check: "true" })]);
  await handIn(world.ann, await graph.attempt("a"), { "src/a.js": "" });
  const attempt = await graph.attempt("b");
  rmSync(join(attempt.worktree, "src/util.js"));
  await handIn(world.bob, attempt, {});
  await world.message("not once merged");
  expect(world.filesOn(graph.branch)).toContain("src/util.js");
});

test("files that are written in a task which was to change none are named and kept", async () => {
  const world = await workshop({}, { ".gitignore": "*.local\n" });
  const graph = await runGraph(world, [change("a", "ann"), change("b", "bob", { after: ["a"], mutates: false })]);
  await handIn(world.ann, await graph.attempt("a"), { "a.txt": "" });
  const attempt = await graph.attempt("b");
  await handIn(world.bob, attempt, { "report.md": "", "notes.local": "mine" });
  await graph.reaches("completed");
  expect(JSON.stringify(await graph.evidence("b"))).toContain("not merged: report.md, notes.local");
  expect(read(attempt.worktree, "notes.local")).toBe("mine");
});

test("a filter finds the key that it keeps in .git, as git-crypt does", async () => {
  const world = await workshop();
  const filter = 'test -f "$(git rev-parse --git-common-dir)/git-crypt/key" && tr a-zA-Z A-Za-z';
  write(world.workspace, { ".git/git-crypt/key": "" });
  for (const [name, value] of Object.entries({ clean: filter, smudge: filter, required: "true" }))
    git(world.workspace, "config", `filter.crypt.${name}`, value);
  commit(world.workspace, { ".gitattributes": "*.key filter=crypt\n", "a.key": "one\n" });
  const graph = await world.finished({ "a.key": "two\n" });
  expect(git(world.workspace, "show", `${graph.branch}:a.key`)).toBe("TWO");
});
