import { Api, GrammyError } from "grammy";
import type { Update } from "grammy/types";
import { MINUTE, SECOND, sleepUntil } from "../../core/clock.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { clip, storable } from "../../core/text.ts";
import { inHost, inTeam, reading } from "../../domain/scope.ts";
import type { ChatMessage } from "../../domain/telegram/chat.ts";
import { admit, escalationBehind, noteHandled, replyFromChat, wasHandled } from "../../domain/telegram/chat.ts";
import { tellChat, updateTelegram } from "../../domain/telegram/outbox.ts";
import type { Runtime } from "../../runtime/turn.ts";
import type { Row } from "../../store/tables.ts";

const POLL_SECONDS = 30;
const backoff = (failures: number) => Math.min(SECOND * 2 ** failures, 5 * MINUTE);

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
  if ((await wasHandled(reading(runtime), message)) || !(await inHost(runtime, (scope) => admit(scope, message))))
    return;
  const escalation = await escalationBehind(reading(runtime), message);
  let answer: string | undefined;
  try {
    if (escalation) await inTeam(runtime, escalation.team_id, (scope) => replyFromChat(scope, message));
    else if (message.text.startsWith("/")) answer = "Reply to an escalation, or say what to tell which team.";
    else answer = await (await import("./chat-agent.ts")).relay(runtime, message, stopping);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    answer = error.message;
  }
  await inHost(runtime, async (scope) => {
    await noteHandled(scope, message);
    if (answer) await tellChat(scope, answer);
  });
}

/** Polls for the operator's messages and sends the outbox, until it is stopped. */
export async function runBot(runtime: Runtime, token: string, stopping: AbortSignal): Promise<void> {
  const { store, clock, settings, log } = runtime;
  const api = new Api(token, { apiRoot: settings.telegram.apiRoot, timeoutSeconds: POLL_SECONDS * 2 });
  // grammY declares its own copy of this type.
  const signal = stopping as Parameters<Api["getMe"]>[0];
  const problems = new Map<string, string>();

  /** The token is part of every URL, so only an error's message is kept, and that is cleaned. */
  async function report(task: string, error?: unknown): Promise<void> {
    const problem = error === undefined ? undefined : clip(messageOf(error).replaceAll(token, "[token]"), 300);
    if (stopping.aborted || problems.get(task) === problem) return;
    if (problem) log.warn({ problem }, `Telegram: ${task} failed`);
    if (problem) problems.set(task, problem);
    else problems.delete(task);
    await inHost(runtime, (scope) => updateTelegram(scope, { problem: [...problems.values()][0] ?? null }));
  }

  const delayAfter = (error: unknown, failures: number) =>
    ((error instanceof GrammyError && error.parameters.retry_after) || 0) * SECOND || backoff(failures);

  /** Repeats work until the bot is stopped, pausing after a failure. */
  async function persist(task: string, work: () => Promise<void>): Promise<void> {
    for (let failures = 0; !stopping.aborted; ) {
      try {
        await work();
        failures = 0;
      } catch (error) {
        await report(task, error).catch(() => {});
        await sleepUntil(clock, clock.now() + delayAfter(error, failures++), stopping);
      }
    }
  }

  let offset: number | undefined;
  let isIntroduced = false;
  async function receive(): Promise<void> {
    if (!isIntroduced) {
      const { username: bot_name } = await api.getMe(signal);
      await inHost(runtime, (scope) => updateTelegram(scope, { bot_name, problem: null }));
      isIntroduced = true;
    }
    const updates = await api.getUpdates({ offset, timeout: POLL_SECONDS, allowed_updates: ["message"] }, signal);
    await report("receiving");
    for (const message of updates.flatMap((update) => messageIn(update) ?? []))
      await handle(runtime, message, stopping);
    // The next call confirms these. The offset is not kept beyond that, as ids start afresh after a silent week.
    const last = updates.at(-1);
    offset = last && last.update_id + 1;
  }

  let stirred = new AbortController();
  async function send(): Promise<void> {
    stirred = new AbortController();
    const next = await store.db
      .selectFrom("telegram_outbox")
      .selectAll()
      .where("due_at", "is not", null)
      .orderBy("id")
      .limit(1)
      .executeTakeFirst();
    if (!next || (next.due_at ?? 0) > clock.now()) return sleepUntil(clock, next?.due_at ?? Infinity, stirred.signal);
    const record = (change: Partial<Row<"telegram_outbox">>) =>
      store.db.updateTable("telegram_outbox").set(change).where("id", "=", next.id).execute();
    try {
      const { message_id } = await api.sendMessage(
        next.chat_id,
        next.text,
        { link_preview_options: { is_disabled: true } },
        signal,
      );
      await record({ message_id, due_at: null, text: "" });
      await report("sending");
    } catch (error) {
      if (!stopping.aborted)
        await record({ due_at: clock.now() + delayAfter(error, next.tries), tries: next.tries + 1 });
      await report("sending", error);
    }
  }

  const stopListening = store.events.listen(({ type }) => type === "telegram.updated" && stirred.abort());
  stopping.addEventListener("abort", () => stirred.abort());
  await Promise.all([persist("receiving", receive), persist("sending", send)]).finally(stopListening);
}
