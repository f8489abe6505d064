import { Api, GrammyError } from "grammy";
import type { Update } from "grammy/types";
import { HttpsProxyAgent } from "https-proxy-agent";
import { MINUTE, SECOND, sleepUntil } from "../../core/clock.ts";
import { messageOf, Refusal, StoreFailure } from "../../core/errors.ts";
import { proxyFor } from "../../core/outbound.ts";
import { clip, storable } from "../../core/text.ts";
import { tellChat } from "../../domain/approvals/outbox.ts";
import { updateTelegram } from "../../domain/channels/telegram/binding.ts";
import type { ChatMessage } from "../../domain/channels/telegram/chat.ts";
import {
  admitSender,
  escalationBehind,
  noteHandled,
  replyFromChat,
  wasHandled,
} from "../../domain/channels/telegram/chat.ts";
import { hostTransaction, readOnlyContext, teamTransaction } from "../../domain/kernel/context.ts";
import type { Runtime } from "../../runtime/turns/turn.ts";
import type { Row } from "../../store/tables.ts";

const POLL_SECONDS = 30;
const backoff = (failures: number) => Math.min(SECOND * 2 ** failures, 5 * MINUTE);

/** grammY declares its own copy of this type. */
const forGrammy = (signal: AbortSignal) => signal as Parameters<Api["getMe"]>[0];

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

async function handle(runtime: Runtime, message: ChatMessage, stopping: AbortSignal): Promise<void> {
  if (
    (await wasHandled(readOnlyContext(runtime), message)) ||
    !(await hostTransaction(runtime, (context) => admitSender(context, message)))
  )
    return;
  const escalation = await escalationBehind(readOnlyContext(runtime), message);
  let answer: string | undefined;
  try {
    if (escalation) await teamTransaction(runtime, escalation.team_id, (context) => replyFromChat(context, message));
    else if (message.text.startsWith("/")) answer = "Reply to an escalation, or say what to tell which team.";
    else answer = await (await import("../../runtime/channels/relay-model.ts")).relay(runtime, message, stopping);
  } catch (error) {
    if (!(error instanceof Refusal) || error instanceof StoreFailure) throw error;
    answer = error.message;
  }
  await hostTransaction(runtime, async (context) => {
    await noteHandled(context, message);
    if (answer) await tellChat(context, answer);
  });
}

/** Receives the operator's messages while this host is on duty, and sends the outbox. */
export function telegramBot(runtime: Runtime, token: string) {
  const { store, clock, settings, log } = runtime;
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

  const delayAfter = (error: unknown, failures: number) =>
    ((error instanceof GrammyError && error.parameters.retry_after) || 0) * SECOND || backoff(failures);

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
          await handle(runtime, message, leading);
        // The next call confirms these. The offset is not kept beyond that, as ids start afresh after a silent week.
        const last = updates.at(-1);
        offset = last && last.update_id + 1;
        failures = 0;
      } catch (error) {
        if (!leading.aborted) await report("receiving", error).catch(() => {});
        await sleepUntil(clock, clock.now() + delayAfter(error, failures++), leading);
      }
    }
  }

  /** Sends the oldest unsent message if it is due. Returns when to look again. */
  async function sendNext(): Promise<number | undefined> {
    const unsent = store.db.selectFrom("telegram_outbox").selectAll().where("due_at", "is not", null);
    const next = await unsent.orderBy("id").limit(1).executeTakeFirst();
    if (!next || (next.due_at ?? 0) > clock.now()) return next?.due_at ?? undefined;

    const record = (change: Partial<Row<"telegram_outbox">>) =>
      hostTransaction(runtime, async ({ tx, emit }) => {
        await tx.updateTable("telegram_outbox").set(change).where("id", "=", next.id).execute();
        emit("telegram.updated", {});
      });
    try {
      // Past a lease, another host could take this job for a dead one's.
      const inTime = AbortSignal.any([stopping, AbortSignal.timeout(Math.ceil(settings.lease * 0.75))]);
      const plain = { link_preview_options: { is_disabled: true } };
      const { message_id } = await api.sendMessage(next.chat_id, next.text, plain, forGrammy(inTime));
      await record({ message_id, due_at: null, text: "" });
      await report("sending");
    } catch (error) {
      if (!stopping.aborted)
        await record({ due_at: clock.now() + delayAfter(error, next.tries), tries: next.tries + 1 });
      await report("sending", error);
    }
    return undefined;
  }

  let shift: AbortController | undefined;
  let polling = Promise.resolve();
  function setLeading(isLeading: boolean): void {
    if (!isLeading || stopping.aborted) {
      shift?.abort();
      shift = undefined;
    } else if (!shift) {
      shift = new AbortController();
      const { signal } = shift;
      polling = polling.then(() => poll(signal));
    }
  }

  return {
    sendNext,
    setLeading,
    stop(): Promise<void> {
      stop.abort();
      setLeading(false);
      return polling;
    },
  };
}
