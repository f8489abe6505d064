// The journal shows the operator's verdict on the very call that asked for it.

import { join } from "node:path";
import { expect } from "vitest";
import { agentTest, agentWorld, bin, dialects, outcomesOf } from "../../../support/coding-agents.ts";
import { folder, read, write } from "../../../support/places.ts";
import { use } from "../../../support/scripted-model.ts";

agentTest("a rejection is journaled when Claude Code's request overtakes its report of the call", async () => {
  // The real CLI runs. Its output is held up at the first tool call, until the file `go` exists.
  const holder = folder({
    claude: `#!/bin/sh
      '${bin("claude")}' "$@" | while IFS= read -r line; do
        case $line in *'"tool_use"'*) until [ -e "$(dirname "$0")/go" ]; do sleep 0.05; done ;; esac
        printf '%s\\n' "$line"
      done`,
  });
  const world = await agentWorld("claude-code", {
    env: { TROUPE_CLAUDE_BIN: join(holder, "claude") },
    script: [dialects["claude-code"].shell("touch refused"), "Done."],
  });
  await world.post("Go");
  const { id } = await world.approval("action");
  write(holder, { go: "" });
  await world.call("approval_decide", { id, verdict: "reject" });
  expect(outcomesOf(await world.turn("ann"))).toEqual([["touch refused", "rejected"]]);
});

/** Codex runs these at once, so that they all wait for the operator together. */
const together = (inputs) =>
  use(
    "functions__exec",
    `await Promise.allSettled([${inputs.map((it) => `tools.exec_command(${JSON.stringify(it)})`)}])`,
  );

agentTest("of several commands that wait together on Codex, each shows its own verdict", async () => {
  const world = await agentWorld("codex", { permission: "edits", files: { "api/a.txt": "" } });
  const verdicts = { "touch first": "reject", "touch second": "approve", "touch third": "approve" };
  const workdir = join(world.workspace, "api");
  world.model.script({ ann: [together(Object.keys(verdicts).map((cmd) => ({ cmd, workdir }))), "Done."] });
  await world.post("Go");
  await world.until(async () => (await world.approvals()).length === 3);
  for (const { id, body } of await world.approvals())
    await world.call("approval_decide", { id, verdict: verdicts[body.split(" && ").at(-1)] });
  expect(outcomesOf(await world.turn("ann")).sort()).toEqual([
    ["touch first", "rejected"],
    ["touch second", "succeeded"],
    ["touch third", "succeeded"],
  ]);
});

agentTest("one approval runs one of two identical commands, and the other is not shown as rejected", async () => {
  const same = { cmd: "echo ran >> log" };
  const world = await agentWorld("codex", { permission: "edits", script: [together([same, same]), "Done."] });
  await world.post("Go");
  await world.until(async () => {
    const [turn] = await world.turns("ann");
    const outcomes = turn ? outcomesOf(await world.call("turn_get", { turn_id: turn.id })) : [];
    return outcomes.filter(([, outcome]) => outcome === "awaiting_approval").length === 2;
  });
  await world.call("approval_decide", { id: (await world.approval("action")).id, verdict: "approve" });
  expect(outcomesOf(await world.turn("ann")).sort()).toEqual([
    [same.cmd, "not_run"],
    [same.cmd, "succeeded"],
  ]);
  expect(read(world.workspace, "log")).toBe("ran\n");
});

agentTest("OpenCode's question about a repeated call leaves no step of its own", async () => {
  const [call] = dialects.acp.read("a.txt").calls;
  const world = await agentWorld("acp", { files: { "a.txt": "a" }, script: [{ calls: [call, call, call] }, "Done."] });
  await world.post("Go");
  const { id, summary } = await world.approval("action");
  await world.call("approval_decide", { id, verdict: "approve" });
  const calls = (await world.turn("ann")).steps.filter(({ kind }) => kind === "tool");
  expect(summary).toContain("doom_loop");
  expect(calls.map(({ tool, outcome }) => [tool, outcome])).toEqual(Array(3).fill(["read", "succeeded"]));
});
