import { APICallError, type AssistantModelMessage, jsonSchema, type ModelMessage, streamText, type ToolSet } from "ai";
import { digest } from "../../../core/id.ts";
import { estimateTokens } from "../../../core/text.ts";
import { NO_REPLY } from "../../../domain/bus/waking.ts";
import type { Scope } from "../../../domain/scope.ts";
import { recordUsage } from "../../../domain/spend/ledger.ts";
import { priced, splitModel, type Tokens } from "../../prices.ts";
import type { Model } from "../../providers.ts";
import type { Tool } from "../../tools/tool.ts";
import { endSpan, providerName, startSpan } from "../../tracing.ts";
import type { Turn } from "../../turn.ts";
import { explainModelError } from "./model-errors.ts";

export interface Request {
  system: string;
  messages: ModelMessage[];
  tools: Tool[];
  onText?(text: string): void;
}

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
  malformed: boolean;
}

export interface Reply {
  message: AssistantModelMessage;
  text: string;
  calls: ToolCall[];
  /** The provider stopped it early: at the output limit, or by a content filter. */
  cutShort: string | undefined;
  tokens: Tokens;
}

/** Anthropic caches only up to a mark. The other providers find the common prefix themselves. */
const marked = <Message extends ModelMessage>(message: Message): Message => ({
  ...message,
  providerOptions: { ...message.providerOptions, anthropic: { cacheControl: { type: "ephemeral" } } },
});

async function stream(turn: Turn, model: Model, { system, messages, tools, onText }: Request): Promise<Reply> {
  globalThis.AI_SDK_LOG_WARNINGS = (warnings) => turn.runtime.log.debug(warnings, "the model SDK warns");
  const toolSet: ToolSet = Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [
      name,
      { description, inputSchema: jsonSchema(inputSchema), strict: false },
    ]),
  );
  const result = streamText({
    model: model.language,
    system: marked({ role: "system", content: system }),
    messages: messages.map((message, index) => (index === messages.length - 1 ? marked(message) : message)),
    tools: toolSet,
    abortSignal: turn.signal,
    // A retry is the turn's, so that its wait is stored, shown in status, and holds no slot.
    maxRetries: 0,
    providerOptions: {
      openai: { store: false, promptCacheKey: digest(turn.actor.teamId + turn.actor.name).slice(0, 32) },
    },
    onError() {},
  });
  for await (const part of result.fullStream) {
    if (part.type === "text-delta") onText?.(part.text);
    if (part.type === "error") throw part.error;
  }
  turn.signal.throwIfAborted();

  const [step] = await result.steps;
  if (!step || step.finishReason === "error" || (step.finishReason === "other" && !step.rawFinishReason)) {
    throw new Error("its stream ended before the reply did");
  }
  const { usage, text, toolCalls, finishReason } = step;
  const message = step.response.messages.find((candidate) => candidate.role === "assistant");
  return {
    // Providers refuse an empty message, and with none the mail before it would look unhandled.
    message: message && (text.trim() || toolCalls.length > 0) ? message : { role: "assistant", content: NO_REPLY },
    text,
    calls: toolCalls.map((call) => ({
      id: call.toolCallId,
      tool: call.toolName,
      input: call.input,
      malformed: call.invalid === true,
    })),
    cutShort: finishReason === "length" || finishReason === "content-filter" ? finishReason : undefined,
    // A server that reports no usage must still be stopped by a budget.
    tokens: {
      input: usage.inputTokens || estimateTokens([system, messages, tools]),
      output: usage.outputTokens ?? estimateTokens(message ?? ""),
      cacheRead: usage.inputTokenDetails.cacheReadTokens ?? 0,
      cacheWrite: usage.inputTokenDetails.cacheWriteTokens ?? 0,
    },
  };
}

/** One model call. What it cost is recorded whatever happens next, and `keep` stores the reply with it. */
export async function ask(
  turn: Turn,
  model: Model,
  request: Request,
  keep: (scope: Scope, reply: Reply) => Promise<void>,
) {
  const [provider, id] = splitModel(model.name);
  const span = startSpan(turn.runtime.tracer, {
    operation: "chat",
    of: id,
    attributes: { "gen_ai.provider.name": providerName(provider), "gen_ai.request.model": id },
    parent: turn.span,
  });
  const reply = await stream(turn, model, request).catch((error) => {
    endSpan(span, { error: APICallError.isInstance(error) && error.statusCode ? String(error.statusCode) : "_OTHER" });
    turn.signal.throwIfAborted();
    throw explainModelError(error, model, turn.runtime.clock.now());
  });
  endSpan(span, reply);
  const spend = async (scope: Scope) =>
    recordUsage(scope, turn.opening.turn, await priced(scope.tx, model.name, reply.tokens));
  try {
    await turn.change(async (scope) => {
      await spend(scope);
      await keep(scope, reply);
    });
  } catch (error) {
    await turn.settle(spend);
    throw error;
  }
  return reply;
}
