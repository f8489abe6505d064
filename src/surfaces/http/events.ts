import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { SECOND } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { checkJson } from "../../core/limits.ts";
import { followEvents } from "../../domain/event-stream.ts";
import { readOnlyContext } from "../../domain/kernel/context.ts";
import { teamFor } from "../../domain/kernel/team-lookup.ts";
import type { Runtime } from "../../runtime/turns/turn.ts";
import { lastEventId } from "../../store/events.ts";
import type { Authenticated } from "./authenticated.ts";

const KEEP_ALIVE_MS = 15 * SECOND;

export async function serveEvents(runtime: Runtime, context: Context<Authenticated>): Promise<Response> {
  const { actor, recheck } = context.var;
  const project = context.req.query("project_id");
  checkJson(runtime.settings.limits, project);
  const teamId = project ? (await teamFor(readOnlyContext(runtime), actor, project)).id : undefined;

  const from = context.req.header("last-event-id") || context.req.query("after");
  if (from && !/^\d{1,15}$/.test(from))
    throw new Refusal("invalid", "Last-Event-ID must be the id of an earlier event.");
  const latest = await lastEventId(runtime.store.db);
  const after = from ? Math.min(Number(from), latest) : latest;

  return streamSSE(context, async (stream) => {
    const gone = new AbortController();
    const signal = gone.signal;
    stream.onAbort(() => gone.abort());
    const keepAlive = setInterval(() => stream.write(":\n\n"), KEEP_ALIVE_MS).unref();
    const stopListening = runtime.store.events.listen(({ type }) => {
      if (type === "token.updated" || type === "member.retired") recheck().catch(() => gone.abort());
    });
    try {
      // An id with no data is not an event, but it gives a reader that loses the connection a place to resume from.
      await stream.write(`id: ${after}\n\n`);
      for await (const event of followEvents(runtime, { actor, teamId, after, signal })) {
        await stream.writeSSE({ id: event.id?.toString(), data: JSON.stringify(event) });
      }
    } catch (error) {
      if (!context.env.outgoing.socket?.destroyed && !signal.aborted)
        runtime.log.error({ err: error }, "an event stream failed");
    } finally {
      clearInterval(keepAlive);
      stopListening();
    }
  });
}
