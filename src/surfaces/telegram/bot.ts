import { Api, GrammyError } from "grammy";
import type { Update } from "grammy/types";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SECOND, sleepUntil } from "../../core/clock.ts";
import { messageOf } from "../../core/errors.ts";
import { proxyFor } from "../../core/outbound.ts";
import { clip, storable } from "../../core/text.ts";
import { backoff } from "../../domain/channels/notifications.ts";
import { updateTelegram } from "../../domain/channels/telegram/binding.ts";
import type { ChatMessage } from "../../domain/channels/telegram/chat.ts";
import { hostTransaction } from "../../domain/kernel/context.ts";
import { handleChatMessage } from "../../runtime/channels/chat-messages.ts";
import { sendNext, type Transport } from "../../runtime/channels/outbox-sender.ts";
import type { Runtime } from "../../runtime/turns/turn.ts";

const POLL_SECONDS = 30;

/** grammY declares its own copy of this type. */
const forGrammy = (signal: AbortSignal) => signal as Parameters<Api["getMe"]>[0];

const retryAfter = (error: unknown) =>
  error instanceof GrammyError ? (error.parameters.retry_after ?? 0) * SECOND : undefined;

function messageIn({ message }: Update): ChatMessage | undefined {
  // A forwarded message is somebody else's words, and an anonymous one is nobody's.
  if (!message?.text || message.forward_origin || message.sender_chat || message.from.is_bot) return undefined;
  const { chat, from, message_id: messageId, reply_to_message: earlier } = message;
  return {
    chatId: chat.id,
    messageId,
    userId: from.id,
    userName: from.username ?? from.first_name,
    text: storable(message.text),
    repliesTo: earlier?.message_id,
  };
}

/** Receives the operator's messages while this host is the leader for Telegram, and carries the outbox. */
export function telegramBot(runtime: Runtime, token: string) {
  const { clock, settings, log } = runtime;
  const { apiRoot } = settings.telegram;
  const proxy = proxyFor(new URL(apiRoot), settings.env);
  const baseFetchConfig = proxy ? { agent: new HttpsProxyAgent(proxy) } : {};
  const api = new Api(token, { apiRoot, timeoutSeconds: POLL_SECONDS * 2, baseFetchConfig });
  const stop = new AbortController();
  const stopping = stop.signal;
  const problems = new Map<string, string>();

  /** The token is part of every URL, so only an error's message is kept, and that is cleaned. */
  async function report(task: string, error?: unknown): Promise<void> {
    const problem = error === undefined ? undefined : clip(messageOf(error).replaceAll(token, "[token]"), 300);
    if (stopping.aborted || problems.get(task) === problem) return;
    if (problem) log.warn({ problem }, `Telegram: ${task} failed`);
    if (problem) problems.set(task, problem);
    else problems.delete(task);
    await hostTransaction(runtime, (context) =>
      updateTelegram(context, { problem: [...problems.values()][0] ?? null }),
    );
  }

  async function poll(leading: AbortSignal): Promise<void> {
    const signal = forGrammy(leading);
    let offset: number | undefined;
    let isIntroduced = false;
    for (let failures = 0; !leading.aborted; ) {
      try {
        if (!isIntroduced) {
          const { username: bot_name } = await api.getMe(signal);
          await hostTransaction(runtime, (context) => updateTelegram(context, { bot_name, problem: null }));
          isIntroduced = true;
        }
        const updates = await api.getUpdates({ offset, timeout: POLL_SECONDS, allowed_updates: ["message"] }, signal);
        await report("receiving");
        for (const message of updates.flatMap((update) => messageIn(update) ?? []))
          await handleChatMessage(runtime, message, leading);
        // The next call confirms these. The offset is not kept beyond that, as ids start afresh after a silent week.
        const last = updates.at(-1);
        offset = last && last.update_id + 1;
        failures = 0;
      } catch (error) {
        if (!leading.aborted) await report("receiving", error).catch(() => {});
        await sleepUntil(clock, clock.now() + (retryAfter(error) || backoff(failures)), leading);
        failures++;
      }
    }
  }

  const transport: Transport = {
    channel: "telegram",
    async send({ address, text }, signal) {
      const plain = { link_preview_options: { is_disabled: true } };
      return String((await api.sendMessage(Number(address), text, plain, forGrammy(signal))).message_id);
    },
    retryAfter,
    isRefusal: (error) => error instanceof GrammyError && error.error_code === 400,
    report: (error) => report("sending", error),
  };

  let pollingAbort: AbortController | undefined;
  let polling = Promise.resolve();
  function setLeading(isLeading: boolean): void {
    if (!isLeading || stopping.aborted) {
      pollingAbort?.abort();
      pollingAbort = undefined;
    } else if (!pollingAbort) {
      pollingAbort = new AbortController();
      const { signal } = pollingAbort;
      polling = polling.then(() => poll(signal));
    }
  }

  return {
    sendNext: () => sendNext(runtime, transport, stopping),
    setLeading,
    stop(): Promise<void> {
      stop.abort();
      setLeading(false);
      return polling;
    },
  };
}
