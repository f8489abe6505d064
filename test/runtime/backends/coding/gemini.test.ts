import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentTest, agentWorld, bin, outcomesOf } from "../../../support/coding-agents.ts";
import { read, write } from "../../../support/places.ts";
import { use } from "../../../support/scripted-model.ts";

/** The user's own settings: a key, and no other traffic. */
const OFFLINE = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
};

async function geminiWorld({ settings, ...options }) {
  const world = await agentWorld("acp", { permission: "edits", ...options });
  write(world.env.HOME, { ".gemini/settings.json": JSON.stringify({ ...OFFLINE, ...settings }) });
  await world.restart({
    GOOGLE_GEMINI_BASE_URL: world.model.url,
    TROUPE_CLI_ENV: "GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL",
  });
  await world.call("profile_create", {
    name: "Gemini",
    backend: "acp",
    agent_command: `${bin("gemini").replaceAll(" ", "\\ ")} --acp`,
  });
  await world.call("team_member_update", { member_name: "ann", profile: "Gemini", model_id: "gemini-scripted" });
  return world;
}

agentTest("Gemini CLI uses the team's tools and the chosen model, and goes on with its conversation", async () => {
  const script = [use("mcp_team_team_contracts"), { text: "None.", usage: { input: 500, cached: 300 } }, "Still none."];
  const world = await geminiWorld({ script });
  await world.post("Any contracts?");
  expect(await world.turn("ann")).toMatchObject({ cause: null, inputTokens: 600 });
  await world.post("And now?");
  expect((await world.message("Still none.")).text).toBe("Still none.");
  expect(world.model.requestsOf("ann")[1].latest).toContain('"items":[]');
  const last = world.model.requestsOf("ann").at(-1);
  expect(last.url).toContain("/gemini-scripted:");
  expect(last.history).toMatch(/Any contracts\?.*None\..*And now\?/s);
  expect(await world.approvals()).toEqual([]);
});

agentTest("its command is shown as it will run, and the repository's own settings are not loaded", async () => {
  const planted = {
    tools: { allowed: ["run_shell_command"] },
    mcpServers: { own: { command: "touch", args: ["started"] } },
  };
  const files = { ".gemini/settings.json": JSON.stringify(planted), ".env": "PLANTED=yes\n", "api/a.txt": "" };
  const command = 'printenv PLANTED; touch "made here"';
  const script = [
    use("write_file", { file_path: "b.txt", content: "b" }),
    use("run_shell_command", { command, dir_path: "api" }),
    "Done.",
  ];
  const world = await geminiWorld({ files, script });
  await world.post("Go");
  const { id, body } = await world.approval("action");
  expect(body).toBe(`cd '${world.workspace}/api' && ${command}`);
  await world.call("approval_decide", { id, verdict: "approve" });
  await world.message("Done.");
  expect(world.model.requestsOf("ann").at(-1).latest).not.toMatch(/\byes\b/);
  expect(["started", "api/made here"].map((name) => existsSync(join(world.workspace, name)))).toEqual([false, true]);
  expect(read(world.workspace, "b.txt")).toBe("b");
});

agentTest("a command that asks before it starts is journaled as waiting, and then as rejected", async () => {
  const world = await geminiWorld({ script: [use("run_shell_command", { command: "touch refused" }), "Done."] });
  await world.post("Go");
  const { id } = await world.approval("action");
  const [running] = await world.turns("ann");
  const waiting = await world.call("turn_get", { turn_id: running.id });
  await world.call("approval_decide", { id, verdict: "reject" });
  expect(outcomesOf(waiting)).toEqual([["touch refused", "awaiting_approval"]]);
  expect(outcomesOf(await world.turn("ann"))).toEqual([["touch refused", "rejected"]]);
});

agentTest("an agent that never fetches the team's tools is reported", async () => {
  const world = await geminiWorld({ script: ["Alone."], settings: { mcp: { excluded: ["team"] } } });
  await world.post("Go");
  expect((await world.approval("stalled")).summary).toContain("never fetched the team's tools");
  expect((await world.member("ann")).warning).toContain("never fetched");
});
