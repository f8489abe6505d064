import { APICallError } from "@ai-sdk/provider";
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
import { type Message, readReply, type ToolCall } from "./reading-reply.ts";

export interface Request {
  system: string;
  messages: Message[];
  tools: Tool[];
  onText?(text: string): void;
}

export interface Reply {
  message: Message;
  text: string;
  calls: ToolCall[];
  /** The provider stopped it early: at the output limit, or by a content filter. */
  cutShort: string | undefined;
  tokens: Tokens;
}

/** Anthropic caches only up to a mark. The other providers find the common prefix themselves. */
const marked = (message: Message): Message => ({
  ...message,
  providerOptions: { ...message.providerOptions, anthropic: { cacheControl: { type: "ephemeral" } } },
});

/** Results are stored one by one as they come, and Gemini wants those of one reply in one message. */
function promptOf(system: string, messages: Message[]): Message[] {
  const prompt: Message[] = [marked({ role: "system", content: system })];
  for (const message of messages) {
    const last = prompt.at(-1);
    if (message.role !== "tool" || last?.role !== "tool") prompt.push(message);
    else prompt[prompt.length - 1] = { ...last, content: [...last.content, ...message.content] };
  }
  return prompt.concat(prompt.splice(-1).map(marked));
}

/**
 * Calls the provider itself. The SDK's `streamText` checks and copies the whole conversation at every step, and retries,
 * where a retry should be the turn's, so that its wait is stored, shown in status, and holds no slot.
 */
async function stream(turn: Turn, model: Model, { system, messages, tools, onText }: Request): Promise<Reply> {
  const response = await model.language.doStream({
    prompt: promptOf(system, messages),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, inputSchema }) => ({
        type: "function",
        name,
        description,
        inputSchema,
        strict: false,
      })),
      toolChoice: { type: "auto" },
    }),
    abortSignal: turn.signal,
    providerOptions: {
      openai: { store: false, promptCacheKey: digest(turn.actor.teamId + turn.actor.name).slice(0, 32) },
    },
  });
  const { content, text, calls, finish } = await readReply(response.stream, onText);
  turn.signal.throwIfAborted();

  const { inputTokens, outputTokens } = finish.usage;
  const reason = finish.finishReason.unified;
  return {
    // Providers refuse an empty message, and with none the mail before it would look unhandled.
    message: {
      role: "assistant",
      content: text.trim() || calls.length > 0 ? content : [{ type: "text", text: NO_REPLY }],
    },
    text,
    calls,
    cutShort: reason === "length" || reason === "content-filter" ? reason : undefined,
    // A server that reports no usage must still be stopped by a budget.
    tokens: {
      input: inputTokens.total || estimateTokens([system, messages, tools]),
      output: outputTokens.total ?? estimateTokens(content),
      cacheRead: inputTokens.cacheRead ?? 0,
      cacheWrite: inputTokens.cacheWrite ?? 0,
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
