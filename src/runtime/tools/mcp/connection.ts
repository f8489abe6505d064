import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { z } from "zod";
import { pick, scrubbed } from "../../../core/environment.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { expandServer, type McpServer, secretsAmong } from "../../../core/mcp-servers.ts";
import { outboundFetch } from "../../../core/outbound.ts";
import { version } from "../../../core/package.ts";
import { clipMiddle } from "../../../core/text.ts";
import { HeadAndTail } from "../../../workspace/commands/head-and-tail.ts";
import { redactor } from "../../../workspace/commands/redaction.ts";
import { hostProxyVariables } from "../../../workspace/network/proxy-variables.ts";
import { tethered } from "../../../workspace/processes/tether.ts";
import type { Turn } from "../../turns/turn.ts";

// The SDK's own schemas would refuse a whole list for one odd tool, and a result that strays from its declared shape.
const toolList = z.object({
  tools: z.array(
    z.object({ name: z.string(), description: z.string().nullish(), inputSchema: z.unknown().optional() }),
  ),
  nextCursor: z.string().nullish(),
});
const toolResult = z.object({
  content: z.array(z.looseObject({ type: z.string() })).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});

export type ListedTool = z.output<typeof toolList>["tools"][number];
export type CallResult = z.output<typeof toolResult>;

const MOST_PAGES = 50;

/** One of a profile's MCP servers, for the length of a turn. */
export class ServerConnection {
  #client = new Client({ name: "troupe", version });
  readonly #complaints = new HeadAndTail(600);
  #secrets: Record<string, string> = {};

  constructor(
    private readonly turn: Turn,
    private readonly stored: McpServer,
  ) {}

  /** Connects, and lists the tools. If that fails, the error says why in words that can be shown. */
  async open(): Promise<ListedTool[]> {
    const { runtime, input: turnInput } = this.turn;
    try {
      const { server, secrets } = expandServer(this.stored, runtime.settings.env, turnInput.member.workspace);
      this.#secrets = secrets;
      await (server.url ? this.#reach(new URL(server.url), server) : this.#start(server));
      return await this.#listTools();
    } catch (error) {
      const said = [messageOf(error), Object(error).cause && messageOf(Object(error).cause), String(this.#complaints)];
      throw new Refusal("invalid", clipMiddle(this.redact(said.filter(Boolean).join(": ")).replace(/\s+/g, " "), 500));
    }
  }

  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallResult> {
    const options = { signal, timeout: this.turn.runtime.settings.commandTimeout };
    return this.#client
      .request({ method: "tools/call", params: { name, arguments: input } }, toolResult, options)
      .catch((error) => ({ isError: true, content: [{ type: "text", text: messageOf(error) }] }));
  }

  /** Takes out the secrets that the server was given, which it may repeat. */
  redact = (text: string) => redactor(this.#secrets)(text);

  close = () => this.#client.close();

  async #start({ command = "", args = [], env, env_file, cwd = "." }: McpServer): Promise<void> {
    const { runtime, input: turnInput, signal } = this.turn;
    const host = runtime.settings.env;
    // Such a file is usually ignored by git, so a task's worktree does not have it.
    const base = turnInput.own.workspace ?? runtime.settings.startedIn;
    const fromFile = env_file ? parseEnv(await readFile(resolve(base, env_file), "utf8")) : {};
    Object.assign(this.#secrets, secretsAmong(fromFile));
    const [file, ...rest] = tethered([command, ...args]);
    const transport = new StdioClientTransport({
      command: file,
      args: rest,
      env: { ...scrubbed(host), ...hostProxyVariables(host), ...pick(fromFile, /./), ...env },
      cwd: resolve(turnInput.member.workspace ?? base, cwd),
      stderr: "pipe",
    });
    transport.stderr?.on("data", (chunk) => this.#complaints.add(String(chunk)));
    await this.#client.connect(transport, { signal });
  }

  /** Some editors write no type for the older transport, so it is tried too, as the protocol advises. */
  async #reach(url: URL, { headers, type }: McpServer): Promise<void> {
    const { runtime, signal } = this.turn;
    const options = { requestInit: { headers }, fetch: outboundFetch(runtime.settings.env) };
    const overSse = () => this.#client.connect(new SSEClientTransport(url, options), { signal });
    if (type === "sse") return overSse();
    try {
      await this.#client.connect(new StreamableHTTPClientTransport(url, options), { signal });
    } catch (error) {
      await this.close();
      this.#client = new Client({ name: "troupe", version });
      await overSse().catch(() => Promise.reject(error));
    }
  }

  async #listTools(): Promise<ListedTool[]> {
    const tools: ListedTool[] = [];
    if (!this.#client.getServerCapabilities()?.tools) return tools;
    let cursor: string | undefined;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const request = { method: "tools/list", params: cursor ? { cursor } : {} };
      const page = await this.#client.request(request, toolList, { signal: this.turn.signal });
      tools.push(...page.tools);
      cursor = page.nextCursor ?? undefined;
      if (!cursor) break;
    }
    return tools;
  }
}
