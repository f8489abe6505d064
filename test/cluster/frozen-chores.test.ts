import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { apiClient } from "../support/api.ts";
import { cli, mortalHost } from "../support/built.ts";
import { follow, handIn, runGraph } from "../support/graphs.ts";
import { folder, git, repository } from "../support/places.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { slowProgram } from "../support/slow-program.ts";

// The database cannot fence git, so a host that wakes in the middle of a chore goes on with it for a while.
// Git runs in the sandbox, so these tests hold it up at the sandbox's own program.

async function twoHosts(firstPath, secondPath = process.env.PATH) {
  const workspace = repository();
  const first = await mortalHost({}, { workspace, permission: "edits" }, () => ({
    PATH: firstPath,
    TROUPE_LEASE: "3s",
  }));
  const signal = (name) => process.kill(first.pid(), name);
  onTestFinished(() => first.kill());
  await first.call("team_member_add", { name: "pat", backend: "external" });
  const { token } = await first.call("token_create", { role: "member", member_name: "pat" });
  const second = apiClient();
  return {
    workspace,
    first,
    second,
    patAt: (host) => host.caller(token),
    filesOn: ({ branch }) => git(workspace, "ls-tree", "--name-only", branch).split("\n"),
    async freezeFirstAt(stop) {
      await stop.reached();
      await second.attach((await cli({ ...first.env, PATH: secondPath, TROUPE_HOME: folder() }).serve()).url);
      signal("SIGSTOP");
    },
    async wakeFirstAt(stop) {
      await stop.release();
      signal("SIGCONT");
    },
  };
}

const task = (key, after) => ({ key, after, subject: key, mutates: true, assignee: "pat" });

sandboxTest("a host that wakes while preparing does not wipe the worktree that another has handed out", async () => {
  const { PATH, stops } = slowProgram("bwrap", "reset -q --hard");
  const { first, second, patAt, filesOn, ...hosts } = await twoHosts(PATH);
  const started = await runGraph(first, [task("a")]);
  await hosts.freezeFirstAt(stops[0]);
  const graph = follow(second, { id: started.graph_id, branch: started.branch });
  const attempt = await graph.attempt("a");

  writeFileSync(join(attempt.worktree, "a.txt"), "A");
  await hosts.wakeFirstAt(stops[0]);
  await handIn(patAt(second), attempt, {});

  await graph.reaches("completed");
  expect(filesOn(graph)).toEqual(["a.txt"]);
});

sandboxTest("a host that wakes while merging does not undo another's merge in the making", async () => {
  const [stale, live] = [slowProgram("bwrap", "--no-commit"), slowProgram("bwrap", "--unmerged")];
  const { first, second, patAt, filesOn, ...hosts } = await twoHosts(stale.PATH, live.PATH);
  const started = await runGraph(first, [task("a")]);
  await handIn(patAt(first), await started.attempt("a"), { "a.txt": "A" });
  await hosts.freezeFirstAt(stale.stops[0]);
  const graph = follow(second, { id: started.graph_id, branch: started.branch });

  await live.stops[0].reached();
  await hosts.wakeFirstAt(stale.stops[0]);
  await live.stops[0].release();

  await graph.reaches("completed");
  expect(filesOn(graph)).toEqual(["a.txt"]);

  await second.call("graph_land", { graph_id: graph.graph_id });
  expect(readdirSync(first.env.TROUPE_WORKTREES).join()).not.toContain("--host_");
});

sandboxTest("a host that wakes as it moves the graph's branch does not take it back", async () => {
  const { PATH, stops } = slowProgram("bwrap", "troupe merge");
  const { first, second, patAt, filesOn, ...hosts } = await twoHosts(PATH);
  const started = await runGraph(first, [task("a"), task("b", ["a"])]);
  await handIn(patAt(first), await started.attempt("a"), { "a.txt": "A" });
  await hosts.freezeFirstAt(stops[0]);
  const graph = follow(second, { id: started.graph_id, branch: started.branch });
  await handIn(patAt(second), await graph.attempt("b"), { "b.txt": "B" });
  await graph.reaches("completed");

  await hosts.wakeFirstAt(stops[0]);

  expect(filesOn(graph)).toEqual(["a.txt", "b.txt"]);
});
