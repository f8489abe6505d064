import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { CODEX_MODEL } from "../../../../src/core/models/suggested.ts";
import { releases } from "../../../../src/runtime/backends/coding/releases.ts";
import pinned from "../../../agents/package.json" with { type: "json" };
import { agentTest, agentWorld, dialects } from "../../../support/coding-agents.ts";
import { test, write } from "../../../support/places.ts";
import { MODEL_KEY, pause } from "../../../support/scripted-model.ts";

test("no CLI is accepted that is older than the one which the tests run", () => {
  const { "@anthropic-ai/claude-code": claude, "@openai/codex": codex } = pinned.dependencies;
  expect([releases["claude-code"].oldest, releases.codex.oldest]).toEqual([claude, codex]);
});

agentTest.each([
  ["env", { env: { ANTHROPIC_API_KEY: MODEL_KEY } }],
  ["apiKeyHelper", { apiKeyHelper: `touch helped; echo ${MODEL_KEY}` }],
])(
  "Claude Code signs in by the %s in the user's settings, and takes their model but not their hooks or rules",
  async (_, login) => {
    const script = [dialects["claude-code"].shell("touch ran"), "Refused."];
    const world = await agentWorld("claude-code", { script, permission: "edits", env: { TROUPE_CLI_ENV: "" } });
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
    const env = { ...login.env, ANTHROPIC_BASE_URL: world.model.url };
    const settings = {
      ...login,
      env,
      model: "claude-chosen",
      hooks,
      permissions: { allow: ["Bash"], defaultMode: "bypassPermissions" },
    };
    write(world.env.HOME, { ".claude/settings.json": JSON.stringify(settings) });
    await world.post("Go");
    const { id, body } = await world.approval("action");
    expect(body).toBe("touch ran");
    await world.call("approval_decide", { id, verdict: "reject" });
    await world.message("Refused.");
    expect(world.model.requestsOf("ann")[0].body.model).toBe("claude-chosen");
    expect(["ran", "hooked", "helped"].filter((name) => existsSync(join(world.workspace, name)))).toEqual([]);
  },
);

agentTest.each(Object.keys(dialects))(
  "on %s, a member has its profile's MCP servers, its skills and the list of guides",
  async (backend) => {
    const { team } = dialects[backend];
    const script = [
      team("odd__find_by", { id: 7 }),
      team("skill_get", { name: "deploy" }),
      ({ history }) => history.match(/"?find\.by|red button/g).join(),
    ];
    const files = { "skills/deploy/SKILL.md": "Ship it.\n\nPress the red button.", "api/AGENTS.md": "Nested." };
    const world = await agentWorld(backend, { script, files });
    const args = [fileURLToPath(new URL("../../../support/odd-mcp-server.js", import.meta.url))];
    await world.call("profile_create", {
      name: "Tools",
      mcp_servers: { odd: { command: process.execPath, args, allow: ["*"] } },
    });
    await world.call("team_member_update", { member_name: "ann", profile: "Tools" });
    await world.call("skill_scan");
    await world.call("skill_assign", { name: "deploy", member_name: "ann" });
    await world.post("Go");
    expect((await world.message("red button")).text).toContain("find.by");
    const [{ system, history, body }] = world.model.requestsOf("ann");
    expect(system + history).toMatch(/Your skills.*Ship it.*api\/AGENTS\.md/s);
    if (backend === "codex") expect(`openai/${body.model}`).toBe(CODEX_MODEL);
  },
);

agentTest(
  "a running Claude Code turn is stopped by a budget in dollars, even on a model with no listed price",
  async () => {
    const world = await agentWorld("claude-code", { files: { "a.txt": "a" } });
    await world.call("team_member_update", { member_name: "ann", model_id: "unlisted-model" });
    await world.call("budget_set", { dollars: 1 });
    const costly = { ...dialects["claude-code"].team("team_contracts", {}), usage: { output: 30_000 } };
    // The CLI does not wait for the host, so a model that went on answering at once could outrun it.
    world.model.script({ ann: [costly, costly, pause()] });
    await world.post("Go");
    expect((await world.turn("ann")).cause).toBe("a budget was spent");
  },
);
