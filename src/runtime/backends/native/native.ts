import { Refusal } from "../../../core/errors.ts";
import { estimateTokens, tokensIn } from "../../../core/text.ts";
import type { Scope } from "../../../domain/scope.ts";
import { endTurn } from "../../../domain/turns/ending.ts";
import { recordStep } from "../../../domain/turns/journal.ts";
import { EarlyEnd, failure } from "../../outcome.ts";
import { instructions, openingPrompt } from "../../prompts.ts";
import { connectModel, type Model } from "../../providers.ts";
import { commandRules } from "../../tools/command-rules.ts";
import { connectProfileServers } from "../../tools/profile-servers.ts";
import { teamTools } from "../../tools/team.ts";
import { type Tool, toolNamed } from "../../tools/tool.ts";
import { repositoryGuide, workspaceTools } from "../../tools/workspace.ts";
import type { Backend, Turn } from "../../turn.ts";
import { delegateTools } from "../coding/delegate.ts";
import { compact } from "./compaction.ts";
import { Conversation, resultMessage } from "./conversation.ts";
import { ContextOverflow } from "./model-errors.ts";
import type { ToolCall } from "./reading-reply.ts";
import { ask, type Reply } from "./request.ts";
import { lendConversation } from "./warm-conversations.ts";

/** Shares of the context window: summarise past `full`, unless there is less than `worthIt` to gain. */
const COMPACT = { full: 0.75, worthIt: 0.2 };

/** Troupe's own tools keep one schema for good, so each is measured once. */
const measured = new WeakMap<object, number>();

function tokensOfTool(tool: Tool): number {
  const tokens = measured.get(tool.inputSchema) ?? estimateTokens(tool);
  measured.set(tool.inputSchema, tokens);
  return tokens;
}

export const native: Backend = async (turn) => {
  const { member } = turn.opening;
  const model = await connectModel(member.model ?? "", turn.runtime.settings);
  const ownTools = [...teamTools(turn), ...workspaceTools(turn), ...delegateTools(turn)];
  const servers = await connectProfileServers(turn);
  try {
    const prompt = [...servers.problems, openingPrompt(turn.opening)].join("\n\n");
    const { warm, keep } = lendConversation(turn);
    for (const text of servers.problems) await turn.record({ kind: "prompt", text });
    const conversation = warm ?? (await Conversation.load(turn.runtime.store.db, turn.opening.turn));
    const text = await converse(turn, model, conversation, [...ownTools, ...servers.tools], prompt).catch(
      async (error) => {
        // Interrupted mail is not offered again, and the operator's next words will assume that it was read.
        const { reason } = turn.signal;
        if (reason instanceof EarlyEnd && reason.outcome.status === "interrupted")
          await turn.wrapUp((scope) => conversation.save(scope));
        throw error;
      },
    );
    keep(conversation);
    return text;
  } finally {
    await servers.close();
  }
};

async function converse(turn: Turn, model: Model, conversation: Conversation, tools: Tool[], prompt: string) {
  const { maxSteps } = turn.runtime.settings;
  const system = instructions(turn.opening, repositoryGuide(turn), await commandRules(turn));
  const overhead = tokensIn(system) + tools.reduce((sum, tool) => sum + tokensOfTool(tool), 0);
  const prompts = [prompt];
  conversation.tell(prompt);

  async function summarise() {
    await compact(turn, model, conversation);
    conversation.tell(
      `The mail of this turn follows. The summary says how far you had got with it.\n\n${prompts.join("\n\n")}`,
    );
  }
  // Each commit waits for the disk, so a reply is stored together with whatever must be stored next.
  let firstCall: string | undefined;
  async function keep(scope: Scope, { message, text, cutShort, calls: [call] }: Reply) {
    const own = turn.opening.turn;
    await conversation.save(scope, message);
    if (text.trim()) await recordStep(scope, own, { kind: "reply", text });
    if (cutShort)
      await recordStep(scope, own, { kind: "note", text: `The provider cut the reply short: ${cutShort}.` });
    if (call)
      firstCall = await recordStep(scope, own, { kind: "tool", status: "started", tool: call.tool, input: call.input });
    else if (text.trim() || !cutShort) turn.ended = await endTurn(scope, own.id, { status: "completed", text });
  }
  const request = () =>
    ask(turn, model, { system, messages: conversation.messages, tools, onText: (text) => turn.stream(text) }, keep);

  for (let step = 1; step <= maxSteps; step++) {
    const size = conversation.tokens;
    const gain = size - estimateTokens(prompts);
    if (overhead + size > COMPACT.full * model.contextTokens && gain > COMPACT.worthIt * model.contextTokens)
      await summarise();

    const reply = await request().catch(async (error) => {
      if (!(error instanceof ContextOverflow) || conversation.messages.length === 1) throw error;
      await summarise();
      return request();
    });
    if (reply.calls.length === 0) {
      if (reply.cutShort && !reply.text.trim())
        throw failure("setup", `${model.name} stopped before saying anything: ${reply.cutShort}.`);
      return reply.text;
    }

    const mail = await runCalls(turn, conversation, tools, reply.calls, firstCall);
    if (mail) {
      prompts.push(mail);
      conversation.tell(mail);
    }
  }
  throw failure("step-limit", `Its turn reached ${maxSteps} steps (TROUPE_MAX_STEPS). Approve to let it go on.`);
}

/** Runs a reply's calls in order. Returns the prompt for mail that has come meanwhile. */
async function runCalls(
  turn: Turn,
  conversation: Conversation,
  tools: Tool[],
  calls: ToolCall[],
  firstStep: string | undefined,
) {
  let suspension: EarlyEnd | undefined;
  let mail: string | undefined;
  for (const call of calls) {
    await turn.useTool(
      { ...call, stepId: call === calls[0] ? firstStep : undefined },
      () => run(turn, tools, call),
      async (scope, result) => {
        await conversation.save(scope, resultMessage(call, result));
        if (call !== calls.at(-1)) return;
        suspension = await turn.suspension(scope);
        if (!suspension) mail = await turn.newMail(scope);
      },
    );
  }
  turn.signal.throwIfAborted();
  if (suspension) throw suspension;
  return mail;
}

async function run(turn: Turn, tools: Tool[], { tool: name, input, malformed }: ToolCall): Promise<string> {
  const tool = toolNamed(tools, name);
  if (malformed)
    throw new Refusal("invalid", "The arguments are not valid JSON. Nothing was done. Send the call again.");
  return tool.run(input, turn.signal);
}
