import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { SECOND } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { frame } from "../../../core/frame.ts";
import { newId } from "../../../core/id.ts";
import { clip } from "../../../core/text.ts";
import { readOnlyContext } from "../../../domain/kernel/context.ts";
import { peerNamed } from "../../../domain/peers/peers.ts";
import type { Guest } from "../../../store/tables/remote.ts";
import type { Turn } from "../../turns/turn.ts";
import { connectPeer, dataIn, sendMessageRequest, Unreachable } from "./link.ts";

const RETRY_MS = { first: 200, longest: 10 * SECOND };

/** Calls that would be made twice if they were repeated after a lost answer. */
const UNREPEATABLE = /^(ask_teammate|propose_contract)$/;

const homeAnswer = z.union([
  z.object({ ok: z.literal(true), value: z.unknown() }),
  z.object({ ok: z.literal(false), error: z.object({ code: z.string(), message: z.string() }) }),
]);

/** A lent member's team tools act on the team that it is answering. While that team's host is down, a call waits. */
export async function callHome(
  turn: Turn,
  { peer: name, team, member }: Guest,
  tool: string,
  given: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  const messageId = newId("call");
  const input = tool === "message_teammate" ? { idempotency_key: messageId, ...Object(given) } : given;
  for (let wait = RETRY_MS.first; ; wait = Math.min(wait * 2, RETRY_MS.longest)) {
    const peer = await peerNamed(readOnlyContext(turn.runtime), name);
    try {
      const reply = await (await connectPeer(peer, turn.runtime.settings.env, signal)).sendMessage(
        sendMessageRequest({ messageId, parts: [{ data: { team, member, tool, input } }] }, false),
        { signal },
      );
      const answer = homeAnswer.parse(dataIn("parts" in reply ? reply.parts : []));
      if (answer.ok) return answer.value;
      if (answer.error.code !== "busy")
        throw new Refusal("conflict", frame("refusal", clip(answer.error.message, 2000)));
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Refusal) throw error;
      if (!(error instanceof Unreachable) || (error.wasSent && UNREPEATABLE.test(tool))) {
        throw new Refusal(
          "conflict",
          `The link to ${peer.name} failed during the call, which may have taken effect. Check with team_feed.`,
        ).because(error);
      }
    }
    await setTimeout(wait, undefined, { signal });
  }
}
