import { existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import which from "which";
import { OWNER_TOKEN, refusal, TEAM } from "../support/api.ts";
import { cli } from "../support/built.ts";
import { commandWorld, run } from "../support/commands.ts";
import { change, runGraph } from "../support/graphs.ts";
import { mcpOverHttp } from "../support/mcp.ts";
import { folder, git, repository, test } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { use } from "../support/scripted-model.ts";

const submit = (more) => use("task_submit", { summary: "Done.", ...more });

sandboxTest("with auto, a task is built, reviewed and landed with no approval", async () => {
  const world = await commandWorld({
    workspace: repository({ "old.txt": "text\n" }),
    check: "test -f new.txt -a -f more.txt",
  });
  await world.call("team_member_add", { name: "bob" });
  world.model.script({
    ann: [run("git mv old.txt new.txt && touch more.txt"), submit(), run("echo x > more.txt"), submit()],
    bob: [
      ...[run("git show --stat && touch review.log"), submit({ outcome: "reject" })],
      ...[submit({ outcome: "approve" })],
    ],
  });
  const graph = await runGraph(world, [change("a", "ann", { reviewer: "bob" })]);
  await graph.reaches("completed");
  await world.call("graph_land", { graph_id: graph.graph_id });
  expect(git(world.workspace, "ls-files")).toBe("more.txt\nnew.txt");
  expect(world.model.requestsOf("bob")[1].latest).toMatch(/^Exit code 0.*old\.txt => new\.txt/s);
  expect(world.model.requestsOf("ann")[0].system).toMatch(/git works, but cannot push.*It needs no approval/);
  expect(await world.approvals("all")).toMatchObject([{ kind: "review" }]);
});

sandboxTest("with auto, the whole network still needs approval", async () => {
  const world = await commandWorld({ network: ["packages"] });
  await world.start(run("true", { network: true }));
  expect(await world.approval("action")).toMatchObject({ body: "true", suggestedPatterns: [] });
});

sandboxTest("with auto, a task that changes no files cannot change the user's checkout", async () => {
  const world = await commandWorld();
  world.model.script({ ann: [run("touch made"), submit()] });
  await (await runGraph(world, [{ key: "look", subject: "Look" }])).reaches("completed");
  expect(world.model.requestsOf("ann")[1].latest).toContain("Read-only file system");
  expect(existsSync(join(world.workspace, "made"))).toBe(false);
});

test("with no sandbox, auto asks as edits does, and status and doctor say why", async () => {
  const PATH = folder();
  for (const name of ["git", "bash"]) symlinkSync(which.sync(name), join(PATH, name));
  const world = await commandWorld({ check: "echo fine", env: { GREETING: "hello" } }, { PATH });
  await world.start("echo $GREETING");
  expect((await world.decide()).warning).toContain("There is no sandbox");
  expect(await world.results()).toEqual(["Exit code 0.\nhello"]);
  expect((await world.member("ann")).warning).toContain("bubblewrap is not installed");

  const troupe = cli({ ...world.env, TROUPE_URL: world.url }, dirname(PATH));
  expect(await troupe("team", "status", TEAM)).toContain("in spite of auto");
  expect((await troupe.run(["doctor", TEAM])).stdout).toMatch(
    /ask as with edits.*ann: .*in spite of auto.*echo fine passed/s,
  );
});

test("the team's check and its allowed commands need no approval, however they are spelled", async () => {
  const allowed_commands = ["Bash(echo say *)", "tr:*"];
  const world = await commandWorld({ permission: "safe", check: "echo checked", allowed_commands });
  await world.start("echo checked 2>&1", `echo say "a b" 'c' 2>&1 | tr a-z A-Z`, "echo say $(id) | tr a b");
  expect((await world.decide({ verdict: "reject" })).body).toBe("echo say $(id) | tr a b");
  expect((await world.results()).slice(0, 2)).toEqual(["Exit code 0.\nchecked", "Exit code 0.\nSAY A B C"]);
});

test('"always allow" offers a prefix, which holds until it is revoked', async () => {
  const world = await commandWorld({ permission: "edits" });
  await world.start("git status --short", "git status -b", "git log");
  const { suggestedPatterns: patterns } = await world.approval("action");
  expect(patterns).toEqual(["git status *"]);
  expect((await refusal(world.decide({ patterns: ["npm test *"] }))).message).toContain("must cover this very command");
  const { id } = await world.decide({ patterns });
  expect((await world.decide()).body).toBe("git log");
  await world.results();

  await world.call("approval_revoke", { id });
  await world.start("git status -b");
  expect((await world.approval("action")).body).toBe("git status -b");
});

test.each([
  [{ allowed_commands: ["npm * test"] }, "can never match"],
  [{ network: ["localhost"] }, "localhost:5432"],
  [{ env: { "NOT A NAME": "x" } }, "is not a variable's name"],
  [{ env: { TROUPE_TOKEN: null } }, "the host's own settings"],
  [{ copy: ["../secrets"] }, "inside the workspace"],
])("the setting %j is refused with its cause", async (setting, cause) => {
  const world = await commandWorld();
  expect(await refusal(world.call("team_update", setting))).toMatchObject({
    code: "invalid",
    message: expect.stringContaining(cause),
  });
});

test("no model can widen what commands may do, or get auto by choosing a profile", async () => {
  const world = await commandWorld({ permission: "edits" });
  const mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  for (const setting of [
    { allowed_commands: ["ls"] },
    { env: { A: null } },
    { copy: [".env"] },
    { network: ["packages"] },
  ])
    expect((await refusal(mcp("team_update", { project_id: TEAM, ...setting }))).code).toBe("forbidden");
  await world.call("profile_create", { name: "Free", permission: "auto" });
  expect((await mcp("team_member_add", { project_id: TEAM, name: "bob", profile: "Free" })).permission).toBe("edits");
});
