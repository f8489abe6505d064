import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { refusal, TEAM } from "../support/api.ts";
import { cli } from "../support/built.ts";
import { commandWorld, run } from "../support/commands.ts";
import { change, handIn, runGraph, workshop } from "../support/graphs.ts";
import { folder, git, read, repository, test, write } from "../support/places.ts";
import { lfsTest, withLfs, withSubmodule } from "../support/repositories.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { use } from "../support/scripted-model.ts";

const submit = use("task_submit", { summary: "Done." });

async function server(address = { host: "127.0.0.1", port: 0 }) {
  const requests = [];
  const http = createServer((request, response) => response.end(`answer ${requests.push(request.url)}`));
  await once(http.listen(address), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return { requests, port: http.address().port };
}

/** Has ann run these commands in a task's folder, and returns the graph once it has completed, with their results. */
async function inTask(world, ...commands) {
  world.model.script({ ann: [...commands.map((command) => run(command)), submit] });
  const graph = await runGraph(world, [change("a", "ann", { max_attempts: 1 })]);
  await graph.attempt("a", 1, "completed");
  await graph.reaches("completed");
  const results = world.model.requestsOf("ann").slice(1, commands.length + 1);
  return Object.assign(graph, { results: results.map(({ latest }) => latest) });
}

sandboxTest(
  "the team's variables reach setup, checks and commands, and the host's values are never stored",
  async () => {
    const show = 'echo "$MODE $API_KEY CI=$CI $NO_COLOR$OTHER."; test "$API_KEY" = s3cret-value';
    const env = { MODE: "it's $HOME", API_KEY: null, CI: "" };
    const world = await commandWorld({ env, setup: show, check: show }, { API_KEY: "s3cret-value", OTHER: "withheld" });
    const graph = await inTask(world, `touch a.txt; ${show}`, "printf s3cret; sleep 0.1; printf -- -value");
    expect(graph.results).toEqual(["Exit code 0.\nit's $HOME [$API_KEY] CI= .", "Exit code 0.\n[$API_KEY]"]);
    expect((await graph.evidence("a")).find(({ kind }) => kind === "check").output).toBe(
      "it's $HOME [$API_KEY] CI= .\n",
    );
  },
);

sandboxTest("a command has CI, bash, /dev/stderr and a /tmp of its own", async () => {
  const world = await commandWorld();
  const name = `/tmp/${TEAM}-${process.pid}`;
  expect(
    await world.does(`[[ $CI = 1 ]] && echo a && echo b > /dev/stderr && echo c > ${name} && cat ${name}`),
  ).toEqual(["Exit code 0.\na\nb\nc"]);
  expect(existsSync(name)).toBe(false);
});

test("ignored files are copied by `copy` and .worktreeinclude, and are not merged", async () => {
  const check =
    "grep A .env && grep B config/db.local && grep C certs/dev/key.pem && test ! -e big.log -a ! -e notes.txt";
  const world = await workshop(
    { copy: [".env", "certs"], check },
    { ".gitignore": ".env\n*.local\n*.log\ncerts\n", ".worktreeinclude": "\ufeff*.local\r\n\r\nnotes.txt\r\n" },
  );
  write(world.workspace, {
    ".env": "A",
    "config/db.local": "B",
    "certs/dev/key.pem": "C",
    "big.log": "",
    "notes.txt": "",
  });
  const graph = await world.finished({ "a.txt": "" }, { max_attempts: 1 });
  expect(world.filesOn(graph.branch)).toEqual([".gitignore", ".worktreeinclude", "a.txt"]);
  expect((await graph.evidence("a")).at(-1).text).not.toContain("Left out");
});

sandboxTest("a link among the copied files does not carry the host's state in", async () => {
  const world = await workshop({ copy: [".env"], check: "test -L .env && ! cat .env" });
  symlinkSync(join(world.env.TROUPE_HOME, "host.json"), join(world.workspace, ".env"));
  await world.finished({ "a.txt": "" }, { max_attempts: 1 });
});

sandboxTest("a command reaches the listed hosts and ports, through the user's proxy, and nothing else", async () => {
  const [database, other, proxy] = [await server(), await server(), await server()];
  const network = [`localhost:${database.port}`, "*.packages.invalid"];
  const world = await commandWorld({ network }, { HTTP_PROXY: `http://127.0.0.1:${proxy.port}` });
  const results = await world.does(
    `curl -sS localhost:${database.port} 127.0.0.1:${database.port}`,
    "curl -sS http://files.packages.invalid/left-pad",
    `curl -s 127.0.0.1:${other.port}`,
    `curl -sS --noproxy '' 127.0.0.1:${other.port} http://elsewhere.invalid`,
  );
  expect(results.slice(0, 3)).toEqual(["Exit code 0.\nanswer 1answer 2", "Exit code 0.\nanswer 1", "Exit code 7."]);
  expect(results[3]).toContain("refused to connect to 127.0.0.1, elsewhere.invalid");
  expect([proxy.requests, other.requests]).toEqual([["http://files.packages.invalid/left-pad"], []]);
});

sandboxTest("setup has the user's proxy and the whole network, until the team has a list", async () => {
  const { port } = await server();
  const HTTPS_PROXY = "http://me:password@127.0.0.1:9";
  const world = await workshop({ setup: `echo $HTTPS_PROXY; curl -sS 127.0.0.1:${port}; exit 1` }, {}, { HTTPS_PROXY });
  const setupOutput = async () =>
    (await world.call("team_doctor")).checks.find(({ check }) => check === "setup").output;
  expect(await setupOutput()).toBe("[$HTTPS_PROXY]\nanswer 1");
  await world.call("team_update", { network: ["packages"] });
  expect(await setupOutput()).toMatch(/^http:\/\/127\.0\.0\.1:\d+\ncurl: \(7\)/);
});

sandboxTest("each team has caches that last, and that no other team can write", async () => {
  const variables = [
    "npm_config_cache",
    "pnpm_config_store_dir",
    "YARN_GLOBAL_FOLDER",
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
  ];
  variables.push("PNPM_HOME", "CARGO_HOME", "GOPATH", "GOCACHE", "GRADLE_USER_HOME", "XDG_CACHE_HOME");
  const folders = `${variables.map((name) => `"$${name}"`).join(" ")} "\${MAVEN_OPTS#*=}"`;
  const world = await commandWorld({}, { HOME: folder({ ".cargo/config.toml": "# mirror" }) });
  const [, seen, where] = await world.does(
    `for it in ${folders}; do mkdir -p "$it" && echo kept > "$it/file"; done`,
    `for it in ${folders}; do cat "$it/file"; done | grep -c kept; cat "$CARGO_HOME/config.toml"`,
    "npm config get cache",
  );
  expect(seen).toBe("Exit code 0.\n12\n# mirror");

  const check = `test ! -e "$npm_config_cache/file" && ! touch '${where.split("\n")[1]}/file'`;
  await world.call("team_create", { name: "other", workspace: repository(), check });
  expect(await world.call("team_doctor", { project_id: "other" })).toMatchObject({ ok: true });
});

const SOCKETS = `
const net = require("net");
const reach = (path) => new Promise((done) => net.connect(path, () => done("open")).on("error", () => done("closed")));
const serve = (path) => new Promise((done) => net.createServer().listen(path, () => done(path)));
(async () => {
  const own = [await serve(require("os").tmpdir() + "/own.sock"), await serve("\\0own-" + process.env.ABSTRACT)];
  const machines = [process.env.AGENT, "inside.sock", "\\0" + process.env.ABSTRACT];
  console.log(String(await Promise.all([...own, ...machines].map(reach))));
  process.exit();
})();`;

sandboxTest(
  "a command's own Unix sockets work, and the machine's are out of reach, even with the whole network",
  async () => {
    const workspace = repository({ "sockets.js": SOCKETS });
    const env = { AGENT: join(folder(), "agent.sock"), ABSTRACT: `troupe-test-${process.pid}` };
    for (const path of [env.AGENT, join(workspace, "inside.sock"), `\0${env.ABSTRACT}`]) await server({ path });
    const world = await commandWorld({ workspace, env });
    await world.start("node sockets.js", run("node sockets.js", { network: true }));
    await world.decide();
    const [offline, online] = await world.results();
    expect(offline).toBe("Exit code 0.\nopen,open,closed,closed,closed");
    // Before Linux 6.12, nothing can close an abstract socket to a process that shares the machine's network.
    const [major, minor] = read("/proc/sys/kernel/osrelease").split(".").map(Number);
    expect(online).toBe(offline.replace(/closed$/, major * 100 + minor >= 612 ? "closed" : "open"));
  },
);

sandboxTest("git works in a task's folder, and nothing that is done to it reaches the user's repository", async () => {
  const { workspace } = withSubmodule({ "old.txt": "old\n", "keep.txt": "keep\n" });
  git(workspace, "tag", "v1");
  const settings = read(workspace, ".git/config");
  const setup = "git config core.hooksPath .husky && echo exit > .git/hooks/pre-commit && git submodule update --init";
  const world = await commandWorld({ workspace, setup, check: "grep one vendor/lib/lib.txt" });
  const graph = await inTask(
    world,
    "git status --porcelain; git describe --tags; git mv old.txt new.txt; echo x > keep.txt; git checkout -- keep.txt",
    "git commit -qm Mine && git diff --stat main && git branch -f main && git gc -q --prune=now",
  );
  expect(graph.results).toEqual(["Exit code 0.\nv1", expect.stringMatching(/^Exit code 0.\n old.txt => new.txt/)]);
  expect(git(workspace, "diff", "--name-status", "main", graph.branch)).toBe("R100\told.txt\tnew.txt");
  expect(read(workspace, ".git/config")).toBe(settings);
  git(workspace, "fsck", "--strict");
});

lfsTest("a task in a Git LFS repository has the files' content, and a new one lands with its own", async () => {
  const workspace = withLfs();
  const world = await commandWorld({ workspace, check: "grep 'new content' new.bin" });
  const graph = await inTask(
    world,
    "cat old.bin; echo more >> old.bin; git diff --name-only; echo new content > new.bin",
  );
  expect(graph.results).toEqual(["Exit code 0.\nold content\nold.bin"]);
  await world.call("graph_land", { graph_id: graph.graph_id });
  expect([read(workspace, "old.bin"), read(workspace, "new.bin")]).toEqual(["old content\nmore\n", "new content\n"]);
  expect(git(workspace, "show", "HEAD:new.bin")).toContain("oid sha256:");
  expect(git(workspace, "lfs", "fsck")).toContain("OK");
  expect(git(workspace, "status", "--porcelain")).toBe("");
});

test.each([
  ["shallow", (from) => ["clone", "-q", "--depth=1", `file://${from}`, "copy"]],
  ["partial and sparse", (from) => ["clone", "-q", "--filter=blob:none", "--sparse", `file://${from}`, "copy"]],
  ["a linked worktree", (from, to) => ["-C", from, "worktree", "add", "-q", join(to, "copy")]],
])("a graph lands in a checkout that is %s", async (_, how) => {
  const [from, to] = [repository({ "top.txt": "", "deep/file.txt": "deep" }), folder()];
  git(from, "config", "uploadpack.allowFilter", "true");
  git(from, "commit", "-q", "--allow-empty", "-m", "Second");
  git(to, ...how(from, to));
  const world = await workshop({ workspace: join(to, "copy"), check: "git log --oneline" });
  await world.land(await world.finished({ "a.txt": "a" }));
  expect(world.filesOn("HEAD")).toEqual(["a.txt", "deep/file.txt", "top.txt"]);
  expect(git(world.workspace, "status", "--porcelain")).toBe("");
});

sandboxTest(
  "in a package of a monorepo, npm install writes the root's node_modules, and the diff shows the root",
  async () => {
    const root = repository({
      "package.json": '{"workspaces":["packages/*"]}',
      "packages/app/package.json": '{"name":"app","version":"1.0.0"}',
      ".gitignore": "node_modules\n",
    });
    const world = await commandWorld({ workspace: join(root, "packages/app") });
    const graph = await inTask(world, "npm install --offline --silent && ls ../../node_modules");
    expect(graph.results).toEqual(["Exit code 0.\napp"]);
    const { changes } = await world.call("task_diff", { task_id: (await graph.node("a")).id });
    expect(changes.map(({ path }) => path)).toEqual(["package-lock.json"]);
  },
);

sandboxTest("a host that was started inside the repository shows commands no phantom files", async () => {
  const world = await commandWorld({ workspace: repository({ "a.txt": "" }), check: "true" });
  await world.stop();
  const host = await cli(world.env, world.workspace).serve();
  await world.attach(host.url);
  expect(await world.does("ls -A; git status --porcelain")).toEqual(["Exit code 0.\n.git\na.txt"]);
});

const TAP = `node -e 'for (let n = 1; n <= 9000; n++) console.log(n === 4500 ? "not ok 4500 - totals\\n  expected: 3" : "ok " + n + " - a test that has a long name"); process.exitCode = 1'`;

test("a failed check's excerpt leads with its failures, and all of it can be read and searched", async () => {
  const world = await workshop({ check: TAP });
  const graph = await runGraph(world, [change("a", "ann")]);
  await handIn(world.ann, await graph.attempt("a"), { "a.txt": "" });
  const { text } = await world.message("is back with you");
  expect(text).toMatch(/not ok 4500 - totals\s+expected: 3.*ok 1 - .*ok 9000 - /s);
  expect(text.length).toBeLessThan(20_000);

  const { outputId: output_id } = (await graph.evidence("a")).find(({ kind }) => kind === "check");
  expect(text).toContain(output_id);
  expect((await world.ann("output_read", { output_id, pattern: "^ok 450[01] |^not" })).text).toBe(
    "4500: not ok 4500 - totals\n4502: ok 4501 - a test that has a long name\n",
  );
  expect(await world.ann("output_read", { output_id, from_line: 4501, lines: 1 })).toMatchObject({
    text: "  expected: 3\n",
    totalLines: 9001,
    nextLine: 4502,
  });
  expect((await cli({ ...world.env, TROUPE_URL: world.url })("output", output_id)).split("\n")).toHaveLength(9001);
});

sandboxTest(
  "past the limit an output keeps its ends and its failures, for its member and the owner alone",
  async () => {
    const world = await commandWorld({}, { TROUPE_MAX_OUTPUT_CHARACTERS: "100000" });
    const search = (request) => use("output_read", { output_id: request.id("out"), pattern: "left out" });
    const [excerpt, found] = await world.does(TAP, search);
    expect(excerpt).toContain("not ok 4500");
    expect(found).toContain("characters left out");
    const [output_id] = /out_\w+/.exec(excerpt);
    expect((await world.call("output_read", { output_id })).command).toBe(TAP);
    expect((await refusal((await world.seat("bob"))("output_read", { output_id }))).code).toBe("not-found");
  },
);

sandboxTest("doctor runs setup and check as a task would, explains a failure, and leaves nothing behind", async () => {
  const { port } = await server();
  const check = `cat .env && node -e 'require("net").connect(${port}, "127.0.0.1").end()'`;
  const world = await commandWorld({ workspace: repository({ ".gitignore": ".env\n" }), setup: "true", check });
  write(world.workspace, { ".env": "A=1" });
  const doctor = () => cli({ ...world.env, TROUPE_URL: world.url }).run(["doctor", TEAM]);

  expect(await doctor()).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/No such file.*your \.env.*--copy/s),
  });
  await world.call("team_update", { copy: [".env"] });
  expect((await doctor()).stdout).toContain(`--network localhost:${port}`);
  await world.call("team_update", { network: [`localhost:${port}`] });
  expect((await doctor()).exitCode).toBe(0);
  expect(world.model.requests).toEqual([]);
  expect(readdirSync(world.env.TROUPE_WORKTREES).filter((name) => !name.startsWith("."))).toEqual([]);
});
