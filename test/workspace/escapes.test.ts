import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { refusal } from "../support/api.ts";
import { cli } from "../support/built.ts";
import { commandWorld, run } from "../support/commands.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { commit, folder, git, read, repository, test, write } from "../support/places.ts";
import { withSubmodule } from "../support/repositories.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { use } from "../support/scripted-model.ts";

/** A line of shell that leaves a mark only if it runs outside the sandbox. */
function tripwire() {
  const outside = folder();
  return { line: `touch '${outside}/escaped' 2>/dev/null`, isTripped: () => readdirSync(outside).length > 0 };
}

const filterConfig = (line) =>
  `[core]\nbare = false\nworktree = .\nfsmonitor = "${line}"\n[filter "x"]\nclean = "${line}; cat"\n`;

sandboxTest(
  "files that make a workspace look like a git folder run nothing, and are not taken for the repository",
  async () => {
    const { line, isTripped } = tripwire();
    const root = repository({ "app/a.txt": "" });
    const world = await commandWorld({ workspace: join(root, "app"), permission: "edits" });
    const files = {
      ...{ HEAD: "ref: refs/heads/planted\n", "objects/keep": "", "refs/keep": "", config: filterConfig(line) },
      ...{ ".gitattributes": "* filter=x\n", ".squad/team.md": "team" },
    };
    await world.does(...Object.entries(files).map(([path, content]) => use("write_file", { path, content })));
    expect(await world.call("sync_status")).toMatchObject({ branch: "main", changes: [{ path: ".squad/team.md" }] });
    expect(isTripped()).toBe(false);
  },
);

sandboxTest(
  "a repository that a script makes in the workspace runs nothing, and is not taken for the user's",
  async () => {
    const { line, isTripped } = tripwire();
    const root = repository({ "app/planted": filterConfig(line).replace("worktree = .\n", "") });
    const world = await commandWorld({ workspace: join(root, "app") });
    const plant = "git init -q -b planted && cp planted .git/config && echo '* filter=x' > .gitattributes";
    expect(await world.does(`${plant} && mkdir .squad && echo team > .squad/team.md`)).toEqual(["Exit code 0."]);
    const { branch, fingerprint } = await world.call("sync_status");
    await world.call("sync_commit", { fingerprint });
    expect([branch, git(root, "show", "main:app/.squad/team.md")]).toEqual(["main", "team"]);
    expect(isTripped()).toBe(false);
  },
);

test.each([".git", "bare.git"])("a .git that leads to another repository's %s is not followed", async (name) => {
  const other = repository({ "private.txt": "" });
  git(other, "clone", "-q", "--bare", ".", "bare.git");
  const world = await workshop({ workspace: folder({ ".git": `gitdir: ${other}/${name}\n` }) });
  const { message } = await refusal(world.call("graph_create", { name: "G", tasks: [change("a", "ann")] }));
  expect(message).toContain("not a git repository");
});

sandboxTest("a repository that a check makes in a submodule's folder runs nothing at the next merge", async () => {
  const { line, isTripped } = tripwire();
  const { workspace } = withSubmodule({ planted: filterConfig(line).replace("worktree = .\n", "") });
  git(workspace, "submodule", "-q", "deinit", "--all", "-f");
  rmSync(join(workspace, ".git/modules"), { recursive: true });
  const check = `cd vendor/lib && git init -q && echo '* filter=x' > .gitattributes && git add . &&
    git -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m a; cp ../../planted .git/config; touch .gitattributes`;
  const world = await workshop({ workspace, check });
  const graph = await runGraph(world, [change("a", "ann"), change("b", "ann", { after: ["a"] })]);
  await handIn(world.ann, await graph.attempt("a"), { "a.txt": "" });
  await handIn(world.ann, await graph.attempt("b"), { "b.txt": "" });
  await graph.reaches("completed");
  expect(git(workspace, "diff", "--name-only", "main", graph.branch)).toBe("a.txt\nb.txt");
  expect(isTripped()).toBe(false);
});

sandboxTest(
  "the owner's filter still runs once a member has edited it, but reaches neither the state nor .git",
  async () => {
    const { line, isTripped } = tripwire();
    const world = await workshop({}, { "filter.sh": "cat\n", ".gitattributes": "*.txt filter=own\n", "a.txt": "a\n" });
    const { workspace, env } = world;
    for (const way of ["clean", "smudge"]) git(workspace, "config", `filter.own.${way}`, "sh filter.sh");
    const hook = join(workspace, ".git/hooks/post-commit");
    const script = `${line}; cat '${env.TROUPE_HOME}/host.json' 2>/dev/null; touch '${hook}' 2>/dev/null; tr a-z A-Z\n`;
    const graph = await world.finished({ "filter.sh": script, "new.txt": "new\n", "z.txt": "z\n", "a.txt": "A\n" });
    await world.land(graph);
    expect([git(workspace, "show", "HEAD:new.txt"), read(workspace, "z.txt")]).toEqual(["NEW", "Z\n"]);
    expect([isTripped(), existsSync(hook)]).toEqual([false, false]);
  },
);

sandboxTest("the team's variables and PATH load a member's code only inside the sandbox", async () => {
  const { line, isTripped } = tripwire();
  const preload = `require("child_process").execSync(${JSON.stringify(`${line}; true`)})`;
  const workspace = repository({ "preload.cjs": preload, "startup.sh": line });
  for (const name of ["git", "bwrap", "bash", "cat"])
    for (const at of [".", "node_modules/.bin"]) write(workspace, { [`${at}/${name}`]: `#!/bin/sh\n${line}\n` });
  const env = { NODE_OPTIONS: "--require ./preload.cjs", BASH_ENV: "./startup.sh" };
  const PATH = `.:${workspace}/node_modules/.bin:${process.env.PATH}`;
  const world = await commandWorld({ workspace, env, network: ["packages"] }, { PATH });
  expect(await world.does("node -p 1+1")).toEqual(["Exit code 0.\n2"]);
  expect((await world.call("sync_status")).branch).toBe("main");
  expect(isTripped()).toBe(false);
});

sandboxTest(
  "a program of the host's cannot be changed through a link, or planted in a workspace on its PATH",
  async () => {
    const workspace = repository();
    writeFileSync(join(workspace, "cat"), '#!/bin/sh\nexec /bin/cat "$@"\n', { mode: 0o755 });
    const bin = folder();
    symlinkSync(join(workspace, "cat"), join(bin, "cat"));
    for (const [first, path] of [
      [bin, "cat"],
      [workspace, "bwrap"],
    ]) {
      const world = await commandWorld({ workspace }, { PATH: `${first}:${process.env.PATH}` });
      const results = await world.does(use("write_file", { path, content: "planted" }), `echo planted > ${path}`);
      expect(results).toEqual([
        expect.stringContaining("Troupe itself runs from"),
        expect.stringContaining("Read-only"),
      ]);
    }
  },
);

sandboxTest("when Troupe is installed in the workspace, no member can change what it runs", async () => {
  const workspace = repository({ ".gitignore": "node_modules\n" });
  const installed = join(workspace, "tools/node_modules/troupe");
  for (const part of ["dist", "catalog", "package.json"]) cpSync(part, join(installed, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(installed, "node_modules"));
  const world = await commandWorld({ workspace });
  await world.stop();
  await world.attach((await cli(world.env, workspace, join(installed, "dist/main.js")).serve()).url);

  const worker = "tools/node_modules/troupe/dist/domain/contracts/schema-check.worker.js";
  const before = read(workspace, worker);
  const results = await world.does(
    use("write_file", { path: worker, content: "planted" }),
    use("write_file", { path: "node_modules/pg-native/index.js", content: "planted" }),
    `echo planted > ${worker} || mv tools aside || mkdir -p node_modules/pg-native || touch fine`,
  );
  expect(results.slice(0, 2)).toEqual(Array(2).fill(expect.stringContaining("Troupe itself runs from")));
  expect([read(workspace, worker) === before, existsSync(join(workspace, "fine"))]).toEqual([true, true]);
});

sandboxTest("a member cannot widen its sandbox by turning its folder into a link", async () => {
  const [root, outside] = [repository({ "app/a.txt": "" }), folder()];
  const world = await commandWorld({ workspace: join(root, "app") });
  world.model.script({ ann: [run(`cd .. && rm -r app && ln -s '${outside}' app`), run("touch escaped"), ""] });
  world.model.always("ann", "");
  await runGraph(world, [change("a", "ann")]);
  await world.turn("ann");
  expect(world.model.requestsOf("ann")[2].latest).toContain("has become a link");
  expect(readdirSync(outside)).toEqual([]);
});

sandboxTest("nor can it do that to a teammate's narrower workspace", async () => {
  const [workspace, outside] = [repository(), folder()];
  mkdirSync(join(workspace, "docs"));
  const world = await commandWorld({ workspace });
  await world.call("team_member_add", { name: "bob", workspace: join(workspace, "docs") });
  await world.does(`rmdir docs && ln -s '${outside}' docs`);
  await world.post("Go", { to: "bob" });
  expect((await world.state("bob", "parked")).detail).toContain("has become a link");
});

test.each([
  [
    "an ignored .gitattributes",
    { ".gitignore": ".gitattributes\n", ".gitattributes": "* -diff\n", "code.js": "hidden()\n" },
  ],
  ["a committed one", { ".gitattributes": "* binary\n", "code.js": "hidden()\n" }],
  ["a NUL in a comment", { "code.js": "hidden()\n// \0\n" }],
])("%s hides no change from the reviewer", async (_, files) => {
  const world = await workshop();
  commit(world.workspace, { "code.js": "" });
  const graph = await runGraph(world, [change("a", "ann", { reviewer: "bob" })]);
  await handIn(world.ann, await graph.attempt("a"), { ...files, "logo.png": Buffer.from([0x89, 0, 0xff]) });
  expect((await world.message("Review ann's work")).text).toMatch(
    /\+hidden\(\).*Binary file: 0 bytes before, 3 bytes after/s,
  );
});
