import { APICallError } from "@ai-sdk/provider";
import { digest } from "../../../core/id.ts";
import { splitModel } from "../../../core/models/endpoints.ts";
import type { Tokens } from "../../../core/models/list-prices.ts";
import { CHARACTERS_A_TOKEN, estimateTokens } from "../../../core/text.ts";
import type { TeamContext } from "../../../domain/kernel/context.ts";
import { recordUsage } from "../../../domain/spend/ledger.ts";
import { priced, priceOf } from "../../models/prices.ts";
import type { Model } from "../../models/providers.ts";
import { endSpan, providerName, startSpan } from "../../telemetry/traces.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Turn } from "../../turns/turn.ts";
import { explainModelError, UnknownModel } from "./model-errors.ts";
import { type Message, readReply, type ToolCall } from "./reply-stream.ts";
import { tokensOfMessage } from "./shedding.ts";
import type { Shortfall } from "./stop-reasons.ts";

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
  shortfall: Shortfall | undefined;
  tokens: Tokens;
}

/** Claude caches only up to a mark. Other models find the common prefix themselves, and on Bedrock they refuse a mark. */
const cacheMark = ({ name }: Model): Message["providerOptions"] => ({
  anthropic: { cacheControl: { type: "ephemeral" } },
  ...(name.includes("claude") && { bedrock: { cachePoint: { type: "default" } } }),
});

/** Results are stored one by one as they come, and Gemini wants those of one reply in one message. */
function promptOf(model: Model, system: string, messages: Message[]): Message[] {
  const marked = (message: Message): Message => ({
    ...message,
    providerOptions: { ...message.providerOptions, ...cacheMark(model) },
  });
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
  const hangUp = new AbortController();
  const response = await model.language.doStream({
    prompt: promptOf(model, system, messages),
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
    abortSignal: AbortSignal.any([turn.signal, hangUp.signal]),
    providerOptions: {
      openai: { store: false, promptCacheKey: digest(turn.actor.teamId + turn.actor.name).slice(0, 32) },
    },
  });
  const limit = turn.runtime.settings.limits.reply;
  const { usage, characters, ...reply } = await readReply(response.stream, { onText, limit });
  if (characters > limit) hangUp.abort();
  turn.signal.throwIfAborted();

  // A server that reports no usage must still be stopped by a budget.
  const tokens = {
    input:
      usage?.inputTokens.total ||
      messages.reduce((sum, message) => sum + tokensOfMessage(message), estimateTokens([system, tools])),
    output:
      usage?.outputTokens.total ??
      Math.max(estimateTokens(reply.message.content), Math.ceil(characters / CHARACTERS_A_TOKEN)),
    cacheRead: usage?.inputTokens.cacheRead ?? 0,
    cacheWrite: usage?.inputTokens.cacheWrite ?? 0,
  };
  return { ...reply, tokens };
}

/** One model call. What it cost is recorded whatever happens next, and `keep` stores the reply with it. */
export async function callModel(
  turn: Turn,
  model: Model,
  request: Request,
  keep: (context: TeamContext, reply: Reply) => Promise<void>,
) {
  const [provider, id] = splitModel(model.name);
  const span = startSpan(turn.runtime.tracer, {
    operation: "chat",
    of: id,
    attributes: { "gen_ai.provider.name": providerName(provider), "gen_ai.request.model": id },
    parent: turn.span,
  });
  const reply = await stream(turn, model, request).catch(async (error) => {
    endSpan(span, { error: APICallError.isInstance(error) && error.statusCode ? String(error.statusCode) : "_OTHER" });
    turn.signal.throwIfAborted();
    const explained = explainModelError(error, model, turn.runtime.clock.now());
    throw explained instanceof UnknownModel ? await explained.withOthers(turn.runtime.settings) : explained;
  });
  endSpan(span, reply);
  const spend = async (context: TeamContext) =>
    recordUsage(context, turn.input.turn, await priced(context.tx, model.name, reply.tokens));
  try {
    await turn.change(
      async (context) => {
        await spend(context);
        await keep(context, reply);
      },
      (tx) => priceOf(tx, model.name),
    );
  } catch (error) {
    await turn.recordSpend(spend);
    throw error;
  }
  return reply;
}
