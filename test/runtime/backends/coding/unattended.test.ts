import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { agentTest, agentWorld, dialects } from "../../../support/coding-agents.ts";
import { change, runGraph } from "../../../support/graphs.ts";
import { folder, git } from "../../../support/places.ts";

agentTest.each(["claude-code", "codex"])(
  "%s with auto has the team's variables, network and git in a task, and its own git runs nothing of the member's",
  async (backend) => {
    const { shell, team } = dialects[backend];
    const database = createServer((_, response) => response.end("from the database")).listen(0, "127.0.0.1");
    await once(database, "listening");
    onTestFinished(() => database.close());
    const [address, outside] = [`localhost:${database.address().port}`, folder()];
    const bin = folder({
      git: `#!/bin/sh\ntouch '${outside}/unconfined' 2>/dev/null\nexec '${which.sync("git")}' "$@"\n`,
    });
    const env = { KEY: "s3cret", PATH: `${bin}:${process.env.PATH}` };
    const world = await agentWorld(backend, { permission: "auto", files: { "old.txt": "" }, env });
    await world.call("team_update", {
      env: { KEY: null },
      network: [address],
      check: "touch -d tomorrow new.txt; test -f done",
      auto_review: false,
    });
    const submit = team("task_submit", { summary: "Done." });
    world.model.script({
      ann: [
        shell(`git mv old.txt new.txt && echo "key $KEY" && curl -sS ${address}; exit 3`),
        shell(`git config filter.x.clean "touch '${outside}/escaped'; cat"; echo '* filter=x' > .git/info/attributes`),
        ...[submit, "[no reply]"],
        ...[shell("git status --short; touch done"), submit, "[no reply]"],
      ],
    });
    const graph = await runGraph(world, [change("a", "ann")]);
    await graph.attempt("a", 1, "failed");
    await graph.reaches("completed");

    expect(world.model.requestsOf("ann")[1].latest).toMatch(/key \[\$KEY\].+from the database/s);
    expect(world.model.requestsOf("ann")[1].latest).toMatch(/exit.code\W+3/i);
    expect(git(world.workspace, "ls-tree", "--name-only", graph.branch)).toBe("done\nnew.txt");
    expect(await world.approvals("all")).toMatchObject([{ kind: "review" }]);
    expect(readdirSync(outside)).toEqual([]);
  },
);

agentTest(
  "an ACP agent with auto asks before a command, has the team's variables, and status says why it asks",
  async () => {
    const script = [dialects.acp.shell('echo "key $KEY"'), "[no reply]"];
    const world = await agentWorld("acp", { permission: "auto", script, env: { KEY: "s3cret" } });
    await world.call("team_update", { env: { KEY: null } });
    await world.post("Go");
    const { id } = await world.approval("action");
    expect((await world.member("ann")).warning).toContain("its own shell");
    await world.call("approval_decide", { id, verdict: "approve" });
    expect((await world.turn("ann")).steps.find(({ kind }) => kind === "tool").text).toBe("key [$KEY]");
  },
);
