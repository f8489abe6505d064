// The journal shows the operator's verdict on the very call that asked for it.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentTest, agentWorld, bin, dialects, outcomesOf } from "../../../support/coding-agents.ts";
import { folder, write } from "../../../support/places.ts";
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
  chmodSync(join(holder, "claude"), 0o755);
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

const commands = ["touch first", "touch second", "touch third"];

const askingTogether = {
  acp: () => ({
    calls: commands.map((command) => ({ tool: "bash", input: { command, workdir: "api", description: "Run it" } })),
  }),
  codex(workspace) {
    const calls = commands.map((cmd) => `tools.exec_command(${JSON.stringify({ cmd, workdir: `${workspace}/api` })})`);
    return use("functions__exec", `await Promise.allSettled([${calls}])`);
  },
};

agentTest.each(Object.keys(askingTogether))(
  "of several commands that wait together on %s, each shows its own verdict",
  async (backend) => {
    const world = await agentWorld(backend, { permission: "edits", files: { "api/a.txt": "" } });
    world.model.script({ ann: [askingTogether[backend](world.workspace), "Done."] });
    await world.post("Go");
    for (const [index, verdict] of ["approve", "approve", "reject"].entries()) {
      const isNext = ({ body }) => body.endsWith(commands[index]);
      const { id } = await world.until(async () => (await world.approvals()).find(isNext));
      await world.call("approval_decide", { id, verdict });
    }
    expect(outcomesOf(await world.turn("ann")).sort()).toEqual([
      ["touch first", "succeeded"],
      ["touch second", "succeeded"],
      ["touch third", "rejected"],
    ]);
  },
);
