import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { expect } from "vitest";
import { cli } from "../../../support/built.ts";
import { agentEnvironment, agentTest, bin } from "../../../support/coding-agents.ts";
import { mcpClient } from "../../../support/mcp.ts";
import { freshEnvironment, test } from "../../../support/places.ts";
import { scriptedModel, use } from "../../../support/scripted-model.ts";

test("the printed configuration connects a client as the operator's assistant, or as a member", async () => {
  const troupe = cli(await freshEnvironment());
  await troupe("team", "create", "web-app");
  const connect = ({ command, args, env }) => mcpClient(new StdioClientTransport({ command, args, env }));

  const { servers } = JSON.parse(await troupe("mcp", "config", "vscode"));
  expect(Object.keys(servers.troupe.env)).toEqual(["TROUPE_HOME"]);
  expect(await (await connect(servers.troupe))("caller_get")).toMatchObject({ role: "owner" });

  const { mcpServers } = JSON.parse(await troupe("mcp", "config", "cursor", "--team", "web-app", "--member", "pair"));
  expect(await (await connect(mcpServers.troupe))("caller_get")).toMatchObject({ role: "member", member: "pair" });
  await expect(troupe("mcp", "config", "--team", "web-app", "--member", "scribe")).rejects.toThrow(
    "The host runs Scribe's turns",
  );
});

agentTest("Claude Code and Codex take the printed configuration as it is", async () => {
  const model = await scriptedModel();
  const env = { PATH: process.env.PATH, ...model.env, ...agentEnvironment(model) };
  const troupe = cli(env);
  await troupe("team", "create", "web-app", "--workspace", "none");
  const seat = (client) => troupe("mcp", "config", client, "--team", "web-app", "--member", client);
  const run = (name, ...args) =>
    execa(bin(name), args, { env, extendEnv: false, cwd: env.HOME, input: "You are guest, a member of the team." });
  const steps = [use("mcp__troupe__caller_get"), ({ latest }) => latest];
  model.script({ guest: [...steps, ...steps] });

  writeFileSync(join(env.HOME, "mcp.json"), await seat("claude-code"));
  expect((await run("claude", "-p", "--mcp-config", "mcp.json", "--allowedTools", "mcp__troupe")).stdout).toContain(
    '"member":"claude-code"',
  );
  appendFileSync(join(env.HOME, ".codex/config.toml"), await seat("codex"));
  expect(
    (await run("codex", "exec", "--skip-git-repo-check", "-c", "mcp_servers.troupe.required=true", "-")).stdout,
  ).toContain('"member":"codex"');
});
