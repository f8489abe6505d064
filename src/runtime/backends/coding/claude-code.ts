import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SECOND } from "../../../core/clock.ts";
import { COSTLY_CLAUDE_MODEL } from "../../../core/models/suggested.ts";
import type { Argv } from "../../../workspace/processes/tether.ts";
import { hostPathsIn } from "../../../workspace/sandbox/protected-paths.ts";
import { failure } from "../../turns/early-end.ts";
import { approver } from "./claude-permissions.ts";
import { loginSettings } from "./claude-user-settings.ts";
import { checkVersion, jsonLines, startCli, unconfinedEnvironment } from "./cli-process.ts";
import { type CliRun, type CodingAgent, ConversationGone } from "./coding-agent.ts";
import { type Cli, diagnose } from "./diagnosis.ts";
import { releases } from "./releases.ts";
import { SERVER, TOOL_TIMEOUT_MS } from "./turn-tool-server.ts";

const cli: Cli = { title: "Claude Code", setting: "TROUPE_CLAUDE_BIN", login: "Run `claude` and sign in" };

interface Counts {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
}

type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; is_error?: boolean; content?: string | { text?: string }[] };

type Streamed =
  | { type: "message_start"; message: { model: string; usage: Counts } }
  | { type: "message_delta"; usage: Counts; delta?: { stop_reason?: string } }
  | { type: "content_block_delta"; delta: { text?: string } };

interface Result {
  type: "result";
  is_error: boolean;
  result?: string;
  errors?: string[];
  total_cost_usd?: number;
  startup_failure_reason?: string;
}

type Line =
  | { type: "system"; subtype: string; session_id: string; mcp_servers?: { name: string; status: string }[] }
  | { type: "stream_event"; event: Streamed }
  | { type: "assistant" | "user"; error?: string; message: { content: Block[] | string } }
  | { type: "rate_limit_event"; rate_limit_info: { status: string; resetsAt?: number } }
  | Result;

async function command(run: CliRun): Promise<Argv> {
  const { turn, place, canEdit, model, session, privateFolder } = run;
  const { url, token } = run.serveTools(approver(run));
  const file = async (name: string, content: string) => {
    await writeFile(join(privateFolder, name), content, { mode: 0o600 });
    return join(privateFolder, name);
  };
  const server = {
    type: "http",
    url,
    headers: { Authorization: `Bearer ${token}` },
    timeout: TOOL_TIMEOUT_MS,
    alwaysLoad: true,
  };
  // Left to itself it would run commands that look harmless without asking, and so outside the sandbox.
  const closed = [place.home, ...hostPathsIn(turn.runtime.settings, place.root)];
  const deny = [`Read(/${place.home}/**)`, ...closed.flatMap((path) => [`Edit(/${path})`, `Edit(/${path}/**)`])];
  const permissions = { ask: ["Bash"], deny };
  const tools = turn.input.member.workspace
    ? ["Read", "Glob", "Grep", "Bash", ...(canEdit ? ["Edit", "Write"] : [])]
    : [];
  const options = {
    "--output-format": "stream-json",
    "--append-system-prompt-file": await file("instructions.md", run.instructions),
    // Otherwise the first turn's charter is kept for good.
    "--system-prompt-snapshot": "off",
    "--mcp-config": await file("mcp.json", JSON.stringify({ mcpServers: { [SERVER]: server } })),
    "--settings": await file(
      "settings.json",
      JSON.stringify({ ...(await loginSettings(turn.runtime.settings.env)), permissions }),
    ),
    "--tools": tools.join(","),
    "--allowedTools": `mcp__${SERVER}`,
    "--permission-mode": canEdit ? "acceptEdits" : "default",
    "--permission-prompt-tool": `mcp__${SERVER}__approve`,
    ...(model && { "--model": model.replace(/^anthropic\//, "") }),
    ...(session && { "--resume": session.id }),
  };
  const switches = [
    "-p",
    "--verbose",
    "--include-partial-messages",
    "--restricted",
    "--strict-mcp-config",
    "--disable-slash-commands",
  ];
  return [turn.runtime.settings.claudeBin, ...switches, ...Object.entries(options).flat()];
}

function recordBlock({ recorder }: CliRun, role: string, block: Block): void {
  if (block.type === "text" && role === "assistant") recorder.recordReply(block.text);
  // The host journals calls to its own tools as it serves them.
  if (block.type === "tool_use" && !block.name.startsWith(`mcp__${SERVER}__`))
    recorder.recordCall(block.id, block.name, block.input);
  if (block.type === "tool_result") {
    const { content = "" } = block;
    const text = typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
    recorder.recordResult(block.tool_use_id, { failed: block.is_error === true, text });
  }
}

async function follow(run: CliRun, lines: AsyncIterable<Line>): Promise<{ result?: Result; resetsAt?: number }> {
  const { turn, recorder } = run;
  let started = { model: "", usage: {} as Counts };
  let resetsAt: number | undefined;
  for await (const line of lines) {
    if (line.type === "result") return { result: line, resetsAt };
    if (line.type === "system" && line.subtype === "init") {
      recorder.recordStart(line.session_id, run.place.root);
      // It would carry on without the team's tools, and exit 0.
      const status = line.mcp_servers?.find(({ name }) => name === SERVER)?.status;
      if (status !== "connected" && status !== "pending")
        throw failure("transient", `${cli.title} could not reach the team's tools (${status}).`);
    } else if (line.type === "system" && line.subtype === "compact_boundary") {
      recorder.recordSummary();
    } else if (line.type === "rate_limit_event") {
      const { status, resetsAt: seconds = 0 } = line.rate_limit_info;
      resetsAt = status === "rejected" ? seconds * SECOND : undefined;
    } else if (line.type === "stream_event") {
      const { event } = line;
      if (event.type === "content_block_delta" && event.delta.text) turn.stream(event.delta.text);
      if (event.type === "message_start") started = event.message;
      if (event.type === "message_delta") {
        const count = (name: keyof Counts) => event.usage[name] ?? started.usage[name] ?? 0;
        const [cacheRead, cacheWrite] = [count("cache_read_input_tokens"), count("cache_creation_input_tokens")];
        const input = count("input_tokens") + cacheRead + cacheWrite;
        const tokens = { input, output: count("output_tokens"), cacheRead, cacheWrite };
        recorder.recordUsage(`anthropic/${started.model}`, tokens, COSTLY_CLAUDE_MODEL);
        turn.isReplyCut = event.delta?.stop_reason === "max_tokens";
      }
    } else if (
      (line.type === "assistant" || line.type === "user") &&
      !line.error &&
      Array.isArray(line.message.content)
    ) {
      for (const block of line.message.content) recordBlock(run, line.type, block);
    }
  }
  return { resetsAt };
}

export const claudeCode: CodingAgent = async (run) => {
  const { settings, clock } = run.turn.runtime;
  await checkVersion(run, cli, settings.claudeBin, releases["claude-code"]);
  // It would retry for minutes, even when logged out. The host's own retries are stored and shown.
  const child = startCli(run, await command(run), { ...unconfinedEnvironment(run), CLAUDE_CODE_MAX_RETRIES: "1" });
  child.stdin.end(run.prompt);
  const { result, resetsAt } = await follow(run, jsonLines<Line>(child.stdout)).finally(() => child.finish());
  const { exitCode, stderr } = await child.finish();

  if (result?.total_cost_usd) run.recorder.recordTotalCost(result.total_cost_usd);
  if (result && !result.is_error) return result.result ?? "";
  const message = result?.result ?? result?.errors?.join(" ") ?? stderr;
  if (result?.startup_failure_reason === "resume_target_not_found" || /^No conversation found/.test(message))
    throw new ConversationGone();
  throw diagnose(cli, settings.claudeBin, { message, exitCode, resetsAt }, clock.now());
};
