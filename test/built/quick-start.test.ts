import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { cli } from "../support/built.ts";
import { approves, builds, plans } from "../support/goals.ts";
import { change } from "../support/graphs.ts";
import { commit, folder, freshEnvironment, git, read, repository, test } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { pause, scriptedModel, use } from "../support/scripted-model.ts";

/** The first block of the README's quick start, as arguments. */
function quickStart() {
  const [, block] = /## Quick start.*?```sh\n(.*?)```/s.exec(readFileSync("README.md", "utf8"));
  const wordsOf = (line) => line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
  return block.match(/^troupe [^#\n]*/gm).map((line) => wordsOf(line).slice(1));
}

const CODE = "export const deprecated = () => true;\n";
const TEST = 'import assert from "node:assert";\nimport { deprecated } from "./option.js";\nassert(deprecated());\n';

/** A user in a repository, on a machine where no host is running. */
async function newUser({ provider = "compatible", workspace } = {}) {
  const model = await scriptedModel();
  workspace ??= repository({ "package.json": '{"type":"module","scripts":{"test":"node --test"}}' });
  const troupe = cli({ ...(await freshEnvironment()), ...model.env, TROUPE_MODEL: `${provider}/scripted` }, workspace);
  onTestFinished(() => troupe("service", "stop"));
  for (const name of ["dev", "reviewer"]) model.always(name, "");
  return { model, workspace, troupe };
}

const twoTasks = () =>
  plans("Deprecation", [
    change("code", "dev", { description: "Write the function.", reviewer: "reviewer" }),
    change("tests", "dev", { after: ["code"] }),
  ]);

sandboxTest("the README's three commands land a two-task feature with no approval", async () => {
  const { model, workspace, troupe } = await newUser({ provider: "anthropic" });
  const [write, submit] = builds({ "option.test.js": TEST }, "It is tested.");
  model.script({
    Coordinator: twoTasks(),
    dev: [...builds({ "option.js": CODE }), write, use("run_command", { command: "npm test" }), submit],
    reviewer: approves("The name is apt."),
  });
  const [init, run, land] = quickStart();

  expect(await troupe(...init, "--yes")).toMatch(/check: npm test.*spends nothing/s);
  expect(model.requests).toEqual([]);
  expect(await troupe(...run)).toMatch(
    /tests: checking its work.*tests: merging it.*ready for review.*option\.js.*option\.test\.js.*passed npm test.*The name is apt.*Cost: .*troupe graph land /s,
  );
  expect(await troupe("approvals")).toContain("ready for review");
  expect(await troupe("team", "show")).toMatch(/^setup .*\n.*\ncheck +npm test$/m);
  expect(await troupe("graph", "log")).not.toContain("pass 1");
  expect(await troupe("graph", "log", "--full")).toContain("pass 1");
  await troupe(...land);

  expect(read(workspace, "option.test.js")).toBe(TEST);
  expect((await troupe.json("approvals", "list", "--status", "all")).items).toMatchObject([{ kind: "review" }]);
});

test("the job finishes though the terminal is closed and the host is killed midway", async () => {
  const { model, workspace, troupe } = await newUser();
  const never = pause();
  const [write, submit] = builds({ "option.js": CODE });
  model.script({
    Coordinator: twoTasks(),
    dev: [write, never, submit, ...builds({ "option.test.js": TEST })],
    reviewer: approves(),
  });
  await troupe("init", "--yes", "--skip-check");

  const terminal = troupe.start("run", "Deprecate options");
  await never.reached;
  await terminal.stop("SIGHUP");
  process.kill((await troupe.json("service", "status")).pid, "SIGKILL");

  await expect.poll(() => model.requestsOf("dev").length, { timeout: 60_000 }).toBeGreaterThan(2);
  expect(model.requestsOf("dev")[2].latest).toMatch(/did not finish.*write_file/s);
  expect(await troupe("graph", "watch")).toContain("ready for review");
  expect(await troupe("report")).toMatch(/Waiting for you.*Finished.*Deprecation/s);
  expect(await troupe("report")).not.toContain("Finished");
  await troupe("graph", "land", "--squash");
  expect(git(workspace, "show", "--name-only", "--format=%s")).toBe("Deprecate options\n\noption.js\noption.test.js");
});

test("a plan is shown whole and waits, Ctrl+C leaves the work running, and a line comment comes back", async () => {
  const { model, workspace, troupe } = await newUser();
  const slow = pause();
  model.script({
    Coordinator: twoTasks(),
    dev: [slow, use("task_submit", { summary: "Done." }), ...builds({ "option.test.js": TEST })],
    reviewer: [...approves(), ...approves()],
  });
  await troupe("init", "--yes", "--skip-check");

  const planned = await troupe.run(["run", "--plan"], { input: "Deprecate options\r\n" });
  expect(planned.stdout).toMatch(/Write the function.*Owner: dev.*Check: npm test.*Reviewer: reviewer/s);
  expect([planned.exitCode, model.requestsOf("dev")]).toEqual([3, []]);

  await troupe("graph", "start");
  const watching = troupe.start("graph", "watch");
  await slow.reached;
  await watching.stop("SIGINT");
  slow.release(use("write_file", { path: "option.js", content: CODE }));
  await troupe("graph", "watch");

  expect(await troupe("graph", "diff")).toContain("+export const deprecated");
  model.script({ dev: builds({ "NOTES.md": "Why.\n" }) });
  expect(await troupe("graph", "request-changes", "--line", "option.js:1:Say why")).toContain("ready for review");
  expect(await troupe("graph", "diff", "--new", "--stat")).toMatch(/^CHANGED *\nNOTES.md +added +\+1 -0$/);
  expect(git(workspace, "ls-files")).toBe("package.json");
});

test("a goal that is still being planned is in the report, and is what watch follows", async () => {
  const { model, troupe } = await newUser();
  const thinking = pause();
  const [plan] = plans("Notes", [change("a", "dev")]);
  model.script({ Coordinator: [thinking], dev: builds({ "NOTES.md": "" }) });
  await troupe("init", "--yes", "--skip-check");
  await troupe("run", "--no-wait", "Keep notes");

  expect(await troupe("report")).toMatch(/Still running\s+Keep notes \(being planned\)/);
  const watching = troupe("graph", "watch");
  thinking.release(plan(await thinking.reached));
  expect(await watching).toContain("Notes is ready for review");
});

test("a colleague's clone gets the same team, but only once they agree to it", async () => {
  const first = await newUser();
  await first.troupe("init", "--dollars", "3", "--roles", "backend-engineer,code-reviewer", "--skip-check");
  commit(first.workspace, {});
  const workspace = join(folder(), "elsewhere");
  git(first.workspace, "clone", "-q", ".", workspace);
  const { troupe } = await newUser({ workspace });

  expect((await troupe.run(["run", "Anything"])).stderr).toContain("troupe apply");
  expect(await troupe.run(["apply"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/do or spend more.*auto/s),
  });
  await troupe("apply", "--yes");

  expect(await troupe("team", "file")).toBe(await first.troupe("team", "file"));
  expect(await troupe("team", "file")).toMatch(/dollars: 3.*backend/s);
  expect(await troupe("apply")).toContain("matches troupe.yaml");
});

test("init writes nothing unless it is told to, and says when untouched code fails its check", async () => {
  const { workspace, troupe } = await newUser({ workspace: repository({ Makefile: "" }) });

  expect(await troupe.run(["init"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("--yes") });
  expect(git(workspace, "status", "--porcelain")).toBe("");
  expect(await troupe.run(["init", "--check", "echo broken already; false"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("broken already"),
  });
});

test("a long failure is shown as an excerpt, with the command that prints all of it", async () => {
  const { troupe } = await newUser({ workspace: repository({ Makefile: "" }) });

  const { stdout } = await troupe.run(["init", "--check", "seq 20000; false"]);

  expect(stdout).not.toContain("output_read");
  expect(stdout.length).toBeLessThan(10_000);
  const [, id] = /All of it: troupe output (\S+)/.exec(stdout);
  expect((await troupe("output", id)).split("\n")).toHaveLength(20_000);
  expect(readFileSync(/"Commands" in (.+)/.exec(stdout)[1], "utf8")).toContain("## Commands");
});

test("a name may be left out only where one team, or one graph, fits", async () => {
  const { troupe } = await newUser();
  await troupe("team", "create", "shop");
  await troupe("task", "create", "First");
  await troupe("task", "create", "shop", "Second");
  expect((await troupe.json("task", "list")).items.map(({ subject }) => subject)).toEqual(["First", "Second"]);
  expect((await troupe.run(["team", "post", "shpo", "Hello"])).stderr).toContain("shpo");
  expect(await troupe.run(["team", "add", "shpo"])).toMatchObject({ exitCode: 2 });
  expect(await troupe.run(["memory", "search", "shopp", "why"])).toMatchObject({ exitCode: 1 });
  expect((await troupe.run(["graph", "land"])).stderr).toContain("no graph to land");

  await troupe("team", "create", "other");
  expect(await troupe.run(["team", "status"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Several teams work here"),
  });
});
