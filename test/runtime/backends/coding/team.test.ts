import { randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { refusal } from "../../../support/api.ts";
import { mortalHost } from "../../../support/built.ts";
import { agentEnvironment, agentTest, agentWorld, dialects, processesIn } from "../../../support/coding-agents.ts";
import { repository } from "../../../support/places.ts";
import { isRunning } from "../../../support/processes.ts";
import { pause, use } from "../../../support/scripted-model.ts";

const { "claude-code": claude, codex, acp } = dialects;

agentTest(
  "a native, a Claude Code, a Codex and an OpenCode member work as one team, across a restart",
  async () => {
    const workspace = repository();
    const host = await mortalHost({}, { workspace, permission: "edits" }, agentEnvironment);
    await host.call("team_member_add", { name: "nat", permission: "safe" });
    await host.call("team_member_add", { name: "cleo", backend: "claude-code" });
    await host.call("team_member_add", { name: "cody", backend: "codex" });
    await host.call("team_member_add", { name: "opal", backend: "acp" });
    await host.call("team_member_add", { name: "sam", backend: "codex", permission: "safe" });
    const at = (name) => join(workspace, name);
    const approve =
      ({ team }) =>
      (request) =>
        team("decide_contract", { contract_id: request.id("ct"), verdict: "approve" });
    host.model.script({
      nat: [use("ask_teammate", { to: "cleo", question: "Which paging?" }), "nat has the answer"],
      cleo: [claude.team("ask_teammate", { to: "cody", question: "What does the store allow?" }), "cleo says cursors"],
      cody: [codex.team("ask_teammate", { to: "opal", question: "Is there an index?" }), "cody says keysets"],
      opal: ["opal says yes"],
    });
    await host.post("Settle the paging", { to: "nat", topic: "paging" });
    await host.message("nat has the answer");
    await host.quiet();
    expect(host.model.requestsOf("cody")[1].latest).toContain("opal says yes");
    expect(host.model.requestsOf("nat")[1].latest).toContain("cleo says cursors");

    host.model.script({
      cleo: [
        claude.team("propose_contract", { title: "Orders", body: { paging: "cursor" }, parties: ["cody", "opal"] }),
        claude.write(at("api.txt"), "api\n"),
        "[no reply]",
      ],
      cody: [approve(codex), codex.write(at("store.txt"), "store\n"), ""],
      opal: [approve(acp), acp.write(at("docs.txt"), "docs\n"), acp.shell("echo passed > result.txt"), ""],
      sam: [codex.write(at("forbidden.txt"), "no\n"), "sam could not write"],
    });
    host.model.always("cleo", "[no reply]");
    await host.post("Agree it and build it", { to: "cleo", topic: "orders" });
    await host.post("Write something", { to: "sam", topic: "aside" });
    const { id, body } = await host.approval("action");
    expect([body, existsSync(at("result.txt"))]).toEqual(["echo passed > result.txt", false]);
    await host.call("approval_decide", { id, verdict: "approve" });
    await host.quiet();
    expect((await host.call("team_contracts")).items).toMatchObject([{ status: "agreed" }]);
    expect(["api", "store", "docs", "result"].map((name) => readFileSync(at(`${name}.txt`), "utf8")).join("")).toBe(
      "api\nstore\ndocs\npassed\n",
    );
    expect(existsSync(at("forbidden.txt"))).toBe(false);
    expect(await processesIn(workspace)).toBe("");

    await host.kill();
    await host.start();
    const said = {
      nat: "nat has the answer",
      cleo: "cleo says cursors",
      cody: "cody says keysets",
      opal: "opal says yes",
      sam: "sam could not write",
    };
    for (const name of Object.keys(said)) host.model.always(name, "[no reply]");
    await host.post("Are you still there?");
    await host.quiet();
    for (const [name, words] of Object.entries(said)) {
      const { history, latest } = host.model.requestsOf(name).at(-1);
      expect(history.slice(0, -latest.length)).toContain(words);
      expect(latest).toContain("Are you still there?");
    }
  },
  240_000,
);

agentTest.for(Object.keys(dialects))(
  "no child of %s outlives a removal, a shutdown or a killed host",
  { timeout: 180_000 },
  async (backend) => {
    const workspace = repository();
    const host = await mortalHost({}, { workspace, backend, permission: "edits" }, agentEnvironment);
    const endings = {
      removed: () => host.call("team_member_retire", { member_name: "removed" }),
      stopped: () => host.kill("SIGTERM"),
      killed: () => host.kill(),
    };
    for (const [name, end] of Object.entries(endings)) {
      const sleep = `sleep ${randomInt(1e6, 1e7)}`;
      host.model.script({ [name]: [dialects[backend].shell(`touch ${name}; ${sleep}`)] });
      host.model.always(name, pause());
      await host.call("team_member_add", { name });
      await host.post("Go", { to: name });
      const { id } = await host.until(async () => (await host.approvals()).find(({ member }) => member === name));
      await host.call("approval_decide", { id, verdict: "approve" });
      await vi.waitUntil(() => existsSync(join(workspace, name)), 30_000);
      if (name === "stopped") await host.call("team_pause", { member_name: name });
      await end();
      await vi.waitUntil(async () => !(await isRunning(sleep)) && (await processesIn(workspace)) === "", 30_000);
      if (name === "stopped") await host.start();
    }
  },
);

agentTest("no more CLIs work at once than the setting allows, and one that waits makes room", async () => {
  const first = pause();
  const world = await agentWorld("claude-code", { env: { TROUPE_CLI_CONCURRENCY: "1" }, script: [first, "Asked"] });
  await world.call("team_member_add", { name: "bob" });
  await world.call("team_member_add", { name: "nat", backend: "native" });
  world.model.script({ nat: ["Not held up"] });
  world.model.always("bob", "Yes");
  await world.post("Go", { to: "ann" });
  await first.reached;
  await world.post("Go", { to: "bob" });
  await world.post("Go", { to: "nat" });
  await world.message("Not held up");
  expect(await world.turns("bob")).toEqual([]);

  first.release(claude.team("ask_teammate", { to: "bob", question: "Ready?" }));
  await world.message("Asked");
  expect(world.model.requestsOf("ann")[1].latest).toContain('"outcome":"answered"');
});

agentTest("a spent budget stops a CLI between steps, and system agents run on the team's CLI", async () => {
  const world = await agentWorld("claude-code");
  await world.call("budget_set", { member_name: "Coordinator", tokens: 150 });
  world.model.always("Coordinator", claude.team("team_status", {}));
  await world.post("Go", { to: "Coordinator" });
  expect(await world.turn("Coordinator")).toMatchObject({ backend: "claude-code", status: "suspended" });
  expect(await world.approval("budget")).toMatchObject({ member: "Coordinator" });
  expect(world.model.requests.length).toBeLessThanOrEqual(3);
  expect(
    (await refusal(world.call("team_member_update", { member_name: "ann", permission: "full" }))).message,
  ).toContain("unattended");
});

agentTest.for(["edits", "safe"])("a %s native member delegates a job at its own permission", async (permission) => {
  const world = await agentWorld("native", { permission });
  const file = join(world.workspace, "made.txt");
  world.model.script({
    ann: [use("delegate_coding", { task: "Make the file", agent: "codex" }), ""],
    delegate: [codex.write(file, "made\n"), "I tried"],
  });
  await world.call("decision_create", { type: "scope", title: "No mobile", content: "Web only." });
  await world.call("memory_record", { agent_name: "ann", type: "core_context", content: "Port 81" });
  await world.post("Go");
  const { inputTokens, steps } = await world.turn("ann");
  expect(existsSync(file)).toBe(permission === "edits");
  expect(world.model.requestsOf("ann")[1].latest).toMatch(/kind="report".*I tried/s);
  const [{ system, history, tools }] = world.model.requestsOf("delegate");
  expect(tools.filter((tool) => tool.startsWith("mcp__")).sort()).toEqual([
    "mcp__team__check_process",
    "mcp__team__decision_get",
    "mcp__team__run_command",
  ]);
  expect(system).toContain("Web only.");
  expect(system + history).not.toContain("Port 81");
  expect([inputTokens, steps.flatMap((step) => step.tool ?? [])]).toEqual([400, ["delegate_coding", "apply_patch"]]);
});
