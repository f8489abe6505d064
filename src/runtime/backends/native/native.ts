import { Refusal } from "../../../core/errors.ts";
import { estimateTokens } from "../../../core/text.ts";
import type { Scope } from "../../../domain/scope.ts";
import { recordStep } from "../../../domain/turns/journal.ts";
import { EarlyEnd, failure } from "../../outcome.ts";
import { instructions, openingPrompt } from "../../prompts.ts";
import { connectModel, type Model } from "../../providers.ts";
import { connectProfileServers } from "../../tools/profile-servers.ts";
import { teamTools } from "../../tools/team.ts";
import { type Tool, toolNamed } from "../../tools/tool.ts";
import { repositoryGuide, workspaceTools } from "../../tools/workspace.ts";
import type { Backend, Turn } from "../../turn.ts";
import { delegateTools } from "../coding/delegate.ts";
import { compact } from "./compaction.ts";
import { Conversation, resultMessage } from "./conversation.ts";
import { ContextOverflow } from "./model-errors.ts";
import { ask, type Reply, type ToolCall } from "./request.ts";

/** Shares of the context window: summarise past `full`, unless there is less than `worthIt` to gain. */
const COMPACT = { full: 0.75, worthIt: 0.2 };

export const native: Backend = async (turn) => {
  const { member } = turn.opening;
  const model = await connectModel(member.model ?? "", turn.runtime.settings);
  const ownTools = [...teamTools(turn), ...workspaceTools(turn), ...delegateTools(turn)];
  const servers = await connectProfileServers(turn);
  try {
    const prompt = [...servers.problems, openingPrompt(turn.opening)].join("\n\n");
    const conversation = await turn.change(async (scope) => {
      await recordStep(scope, turn.opening.turn, { kind: "prompt", text: prompt });
      return Conversation.load(scope, turn.opening.turn.conversation);
    });
    return await converse(turn, model, conversation, [...ownTools, ...servers.tools], prompt).catch(async (error) => {
      // Interrupted mail is not offered again, and the operator's next words will assume that it was read.
      const { reason } = turn.signal;
      if (reason instanceof EarlyEnd && reason.outcome.status === "interrupted")
        await turn.wrapUp((scope) => conversation.save(scope));
      throw error;
    });
  } finally {
    await servers.close();
  }
};

async function converse(turn: Turn, model: Model, conversation: Conversation, tools: Tool[], prompt: string) {
  const { maxSteps } = turn.runtime.settings;
  const system = instructions(turn.opening, repositoryGuide(turn));
  const overhead = estimateTokens([system, tools]);
  const prompts = [prompt];
  conversation.tell(prompt);

  async function summarise() {
    await compact(turn, model, conversation);
    conversation.tell(
      `The mail of this turn follows. The summary says how far you had got with it.\n\n${prompts.join("\n\n")}`,
    );
  }
  const keep = async (scope: Scope, { message, text, cutShort }: Reply) => {
    await conversation.save(scope, message);
    if (text.trim()) await recordStep(scope, turn.opening.turn, { kind: "reply", text });
    if (cutShort)
      await recordStep(scope, turn.opening.turn, {
        kind: "note",
        text: `The provider cut the reply short: ${cutShort}.`,
      });
  };
  const request = () =>
    ask(turn, model, { system, messages: conversation.messages, tools, onText: (text) => turn.stream(text) }, keep);

  for (let step = 1; step <= maxSteps; step++) {
    const size = estimateTokens(conversation.messages);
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

    for (const call of reply.calls) {
      const { tool, input } = call;
      await turn.useTool(
        { tool, input },
        () => run(turn, tools, call),
        (scope, result) => conversation.save(scope, resultMessage(call, result)),
      );
    }
    await turn.checkpoint();
    const mail = await turn.newMail();
    if (mail) {
      prompts.push(mail);
      conversation.tell(mail);
    }
  }
  throw failure("step-limit", `Its turn reached ${maxSteps} steps (TROUPE_MAX_STEPS). Approve to let it go on.`);
}

async function run(turn: Turn, tools: Tool[], { tool: name, input, malformed }: ToolCall): Promise<string> {
  const tool = toolNamed(tools, name);
  if (malformed)
    throw new Refusal("invalid", "The arguments are not valid JSON. Nothing was done. Send the call again.");
  return tool.run(input, turn.signal);
}
