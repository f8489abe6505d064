import { Readable, Writable } from "node:stream";
import {
  type ClientContext,
  client,
  type InitializeRequest,
  type McpServer,
  methods,
  type NewSessionRequest,
  ndJsonStream,
  PROTOCOL_VERSION,
  type PromptRequest,
  RequestError,
  type RequestPermissionRequest,
  type SessionUpdate,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import { messageOf } from "../../../core/errors.ts";
import { builtFile, version } from "../../../core/package.ts";
import { EarlyEnd, failure } from "../../turns/early-end.ts";
import { agentCommand, launchAgent } from "./acp-launch.ts";
import { answerPermission, isTeamTool, textOf } from "./acp-permissions.ts";
import { type CliRun, type CodingAgent, ConversationGone } from "./coding-agent.ts";
import { type Cli, diagnose, tooOld } from "./diagnosis.ts";
import { describedByGemini, isGemini } from "./gemini.ts";
import { SERVER } from "./turn-tool-server.ts";

const cli: Cli = {
  title: "The ACP agent",
  setting: "TROUPE_ACP_COMMAND",
  login: "Sign in with the agent's own command",
};

/** Follows one prompt's updates. */
class Follower {
  /** Off while a loaded session replays its past. */
  live = false;
  text = "";
  cost: number | undefined;
  context = 0;
  readonly #calls = new Map<string, ToolCallUpdate>();

  constructor(private readonly run: CliRun) {}

  /** A tool call is described piecemeal. Returns all that is known of it. */
  #merge(sent: ToolCallUpdate): ToolCallUpdate {
    const update = isGemini(agentCommand(this.run)) ? describedByGemini(sent) : sent;
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const known = this.#calls.get(update.toolCallId);
    const call = {
      ...known,
      ...Object.fromEntries(given),
      toolCallId: update.toolCallId,
      rawInput: { ...Object(known?.rawInput), ...Object(update.rawInput) },
      name: update.name ?? known?.name ?? update.title,
    };
    this.#calls.set(call.toolCallId, call);
    return call;
  }

  answer({ toolCall, options }: RequestPermissionRequest) {
    const isAnnounced = this.#calls.has(toolCall.toolCallId);
    return answerPermission(this.run, { call: this.#merge(toolCall), isAnnounced, options });
  }

  receive(update: SessionUpdate): void {
    const { turn, recorder } = this.run;
    if (!this.live) return;
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.text += update.content.text;
      turn.stream(update.content.text);
    } else if (update.sessionUpdate === "usage_update") {
      this.context = update.used;
      if (update.cost?.currency === "USD") this.cost = update.cost.amount;
    } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      if (update.sessionUpdate === "tool_call") {
        recorder.recordReply(this.text);
        this.text = "";
      }
      const call = this.#merge(update);
      const { toolCallId, name, status = "pending", rawInput } = call;
      if (status === "pending" || isTeamTool(this.run, call)) return;
      recorder.recordCall(toolCallId, name ?? "tool", rawInput);
      if (status === "in_progress") return;
      // The protocol has no field for a command's exit code. This is where OpenCode puts it.
      const exitCode = Object(Object(call.rawOutput).metadata).exit;
      recorder.recordResult(toolCallId, { failed: status === "failed", text: textOf(call) }, exitCode);
    }
  }
}

/** Every agent takes an MCP server on stdio. One that cannot take it over HTTP is given a relay. */
function teamServer(run: CliRun, overHttp: boolean | undefined): McpServer {
  const { url, token } = run.serveTools();
  if (overHttp)
    return { type: "http", name: SERVER, url, headers: [{ name: "Authorization", value: `Bearer ${token}` }] };
  const args = [builtFile("runtime/backends/coding/relay.child.js"), url];
  return { name: SERVER, command: process.execPath, args, env: [{ name: "TEAM_TOKEN", value: token }] };
}

async function openSession(run: CliRun, agent: ClientContext) {
  const clientInfo = { name: "troupe", version };
  const hello: InitializeRequest = { protocolVersion: PROTOCOL_VERSION, clientInfo, clientCapabilities: {} };
  const { protocolVersion, agentCapabilities: can } = await agent.request(methods.agent.initialize, hello);
  if (protocolVersion < PROTOCOL_VERSION) throw tooOld(cli, `It speaks version ${protocolVersion} of the protocol.`);
  const where: NewSessionRequest = { cwd: run.place.root, mcpServers: [teamServer(run, can?.mcpCapabilities?.http)] };
  if (!run.session) return agent.request(methods.agent.session.new, where);

  const sessionId = run.session.id;
  const method = can?.sessionCapabilities?.resume ? methods.agent.session.resume : methods.agent.session.load;
  const resumed = await agent.request(method, { ...where, sessionId }).catch((error) => {
    // The protocol has no one code for a lost session, so any refusal but "sign in" is taken for one.
    throw error instanceof RequestError && error.code !== RequestError.authRequired().code
      ? new ConversationGone()
      : error;
  });
  return { configOptions: resumed?.configOptions, sessionId };
}

async function converse(run: CliRun, agent: ClientContext, follower: Follower): Promise<string> {
  const { model, recorder } = run;
  const { sessionId, configOptions } = await openSession(run, agent);
  recorder.recordStart(sessionId, run.place.root);
  const choice = configOptions?.find((option) => option.category === "model");
  if (model) {
    await agent
      .request(methods.agent.session.setConfigOption, { sessionId, configId: choice?.id ?? "model", value: model })
      .catch((error) => {
        // Agents that have no options, such as Gemini CLI, take a model by the protocol's earlier method.
        if (error.code !== RequestError.methodNotFound("").code) throw error;
        return agent.request("session/set_model", { sessionId, modelId: model.replace(/^google\//, "") });
      })
      .catch((error) => {
        throw error instanceof RequestError
          ? failure("setup", `${cli.title} cannot use the model ${model}: ${error.message}.`)
          : error;
      });
  }

  follower.live = true;
  const request: PromptRequest = { sessionId, prompt: [{ type: "text", text: run.instructedPrompt() }] };
  const { stopReason, usage } = await agent.request(methods.agent.session.prompt, request);
  recorder.recordReply(follower.text);
  const [cacheRead, cacheWrite] = [usage?.cachedReadTokens ?? 0, usage?.cachedWriteTokens ?? 0];
  // Some agents count cached tokens as part of the input, and some beside it. The total tells which.
  const isCacheApart = usage && usage.totalTokens !== usage.inputTokens + usage.outputTokens;
  const input = usage ? usage.inputTokens + (isCacheApart ? cacheRead + cacheWrite : 0) : follower.context;
  recorder.recordUsage(model ?? String(choice?.currentValue), {
    input,
    output: usage?.outputTokens ?? 0,
    cacheRead,
    cacheWrite,
  });
  recorder.growthOf("context", follower.context);
  // An agent reports 0 for a model whose price it does not know.
  if (follower.cost) recorder.recordTotalCost(follower.cost);

  run.turn.isReplyCut = stopReason === "max_tokens";
  if (stopReason === "max_turn_requests")
    throw failure("step-limit", `${cli.title} reached its own step limit. Approve to let it go on.`);
  if (stopReason === "cancelled" || (stopReason === "refusal" && !follower.text))
    throw new Error(`its turn ended as ${stopReason}`);
  return follower.text;
}

export const acp: CodingAgent = async (run) => {
  // An ACP session is tied to its first folder: resumed from another, it would go on working in the old one.
  if (run.session && run.session.folder !== run.place.root) throw new ConversationGone();
  const child = await launchAgent(run);
  const follower = new Follower(run);
  try {
    return await client({ name: "troupe" })
      .onNotification(methods.client.session.update, ({ params }) => follower.receive(params.update))
      .onRequest(methods.client.session.requestPermission, ({ params }) => follower.answer(params))
      .connectWith(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), (agent) =>
        converse(run, agent, follower),
      )
      .finally(() => child.finish());
  } catch (error) {
    if (error instanceof EarlyEnd || error instanceof ConversationGone) throw error;
    const { exitCode, stderr } = await child.finish();
    const message =
      error instanceof RequestError
        ? `${error.message} ${JSON.stringify(error.data ?? "")}`
        : `${messageOf(error)} ${stderr}`;
    throw diagnose(cli, agentCommand(run)[0], { message, exitCode }, run.turn.runtime.clock.now());
  }
};
