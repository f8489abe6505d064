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
        submit,
        ...[shell("git status --short; touch done"), submit],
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
    expect((await world.turn("ann")).steps.find(({ kind }) => kind === "tool").text).toBe("Exit code 0.\nkey [$KEY]");
  },
);

agentTest.each(["claude-code", "codex"])(
  "%s calls its model no more once it has handed in, has its spend counted, and goes on when the task comes back",
  async (backend) => {
    const submit = dialects[backend].team("task_submit", { summary: "Done." });
    const world = await agentWorld(backend, { permission: "auto" });
    await world.call("team_update", { auto_review: false });
    world.model.script({ ann: [submit, submit] });
    const graph = await runGraph(world, [
      { key: "a", subject: "Do a", assignee: "ann", check: "false", max_attempts: 2 },
    ]);
    await graph.reaches("failed");
    await world.turn("ann", 2);
    const requests = world.model.requestsOf("ann");
    expect(requests).toHaveLength(2);
    const { system, history } = requests[1];
    expect(history).toMatch(/is yours.*is back with you/s);
    expect(system + history).toMatch(
      backend === "claude-code" ? /Handed in/ : /shows as aborted, but it has taken effect/,
    );
    expect(await world.turns("ann")).toMatchObject([1, 2].map(() => ({ status: "completed", inputTokens: 100 })));
  },
);
