import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect } from "vitest";
import { TEAM } from "../../../support/api.ts";
import { mortalHost } from "../../../support/built.ts";
import { agentEnvironment, agentTest, dialects } from "../../../support/coding-agents.ts";
import { follow } from "../../../support/graphs.ts";
import { folder, git, repository } from "../../../support/places.ts";
import { pause, use } from "../../../support/scripted-model.ts";

const { "claude-code": claude } = dialects;

/** The repository's test: each file in routes/ names a path, and no two may name the same. */
const TEST = `const fs = require("fs");
const paths = fs.readdirSync("routes").map((name) => fs.readFileSync("routes/" + name, "utf8").trim());
if (paths.some((path) => !path.startsWith("/"))) throw new Error("a route must start with a slash");
if (new Set(paths).size < paths.length) throw new Error("two routes share a path");
`;

agentTest(
  "a diamond gets through a contract, a failed check, a conflict, a clash and a SIGKILL to one branch that passes",
  async () => {
    const workspace = repository({ "test.cjs": TEST, "routes/home": "/\n", CHANGES: "none\n" });
    const host = await mortalHost({}, { workspace, permission: "edits", check: "node test.cjs" }, agentEnvironment);
    await host.call("team_member_add", { name: "nat" });
    await host.call("team_member_add", { name: "cleo", backend: "claude-code" });
    const [ann, bob] = [await host.seat("ann"), await host.seat("bob")];
    const contract = await ann("propose_contract", { title: "Routes", body: { prefix: "/" }, parties: ["bob"] });

    const file = join(folder(), "diamond.yaml");
    writeFileSync(
      file,
      `tasks:
  - { key: base, subject: Base, assignee: nat, mutates: true, contract_id: ${contract.id} }
  - { key: left, subject: Left, assignee: nat, mutates: true, after: [base] }
  - { key: right, subject: Right, assignee: cleo, mutates: true, after: [base] }
  - { key: join, subject: Join, assignee: nat, mutates: true, after: [left, right] }
`,
    );
    const graph = follow(host, await host.troupe.json("graph", "create", TEAM, file, "--start"));
    const write = (path, content) => use("write_file", { path, content });
    const submit = use("task_submit", { summary: "Done." });
    const inRight = (step, path, content) => async () =>
      step(join((await graph.node("right")).attempts[0].worktree, path), content);
    const afterLeft = async () =>
      (await graph.attempt("left", 1, "completed")) && claude.team("task_submit", { summary: "Done." });
    const dying = pause();
    host.model.script({
      nat: [
        ...[write("routes/base", "base"), submit, write("routes/base", "/base"), submit],
        ...[write("routes/left", "/orders"), write("CHANGES", "left\n"), submit],
        ...[write("routes/half", "/half"), dying, write("routes/join", "/join"), submit],
      ],
      cleo: [
        ...[
          inRight(claude.write, "routes/right", "/orders"),
          inRight(claude.read, "CHANGES"),
          inRight(claude.write, "CHANGES", "right\n"),
          afterLeft,
        ],
        ...[
          inRight(claude.read, "CHANGES"),
          inRight(claude.write, "CHANGES", "left\nright\n"),
          inRight(claude.write, "routes/right", "/late"),
        ],
      ],
    });
    // While cleo mends the conflict, another change reaches the branch. It passes alone, as cleo's does.
    const lateChange = async () => {
      const aside = join(folder(), "aside");
      git(workspace, "worktree", "add", "-q", aside, graph.branch);
      writeFileSync(join(aside, "routes/late"), "/late");
      git(aside, "add", ".");
      git(aside, "commit", "-qm", "Late");
      git(workspace, "worktree", "remove", aside);
      return afterLeft();
    };
    host.model.script({
      cleo: [lateChange, inRight(claude.write, "routes/right", "/right"), afterLeft],
    });

    await graph.nodeWhere("base", ({ reason }) => reason.includes("agreed"));
    await bob("decide_contract", { contract_id: contract.id, verdict: "approve" });
    await dying.reached;
    await host.kill();
    await host.start();
    await graph.attempt("join", 1, "uncertain");
    expect(await host.troupe("graph", "diff", TEAM, "diamond", "join")).toContain("+/half");
    await host.troupe("graph", "retry", TEAM, "diamond", "join");
    await graph.reaches("completed");

    expect(await host.troupe("graph", "log", TEAM, "diamond")).toMatch(
      /must start with a slash.*conflicts with the graph's branch in CHANGES.*passed alone.*share a path.*uncertain/s,
    );
    expect(host.model.requestsOf("cleo").at(-1).history).toMatch(/is yours: Right.*conflicts.*passed alone/s);
    await host.troupe("graph", "land", TEAM, "diamond");
    expect(git(workspace, "ls-files", "routes").split("\n")).toEqual(
      ["base", "half", "home", "join", "late", "left", "right"].map((name) => `routes/${name}`),
    );
    expect(execaSync(process.execPath, ["test.cjs"], { cwd: workspace }).exitCode).toBe(0);
  },
  240_000,
);
