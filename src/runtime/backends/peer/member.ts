import { setTimeout } from "node:timers/promises";
import {
  CancelTaskRequest,
  GetTaskRequest,
  type Task as RemoteTask,
  type Message as Reply,
  TaskState,
} from "@a2a-js/sdk";
import type { Client } from "@a2a-js/sdk/client";
import { TaskNotFoundError } from "@a2a-js/sdk/errors";
import { OPERATOR } from "../../../core/actor.ts";
import { SECOND, withTimeout } from "../../../core/clock.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { frame } from "../../../core/frame.ts";
import { newId } from "../../../core/id.ts";
import { clip, clipMiddle, storable } from "../../../core/text.ts";
import { hostTransaction, readOnlyContext } from "../../../domain/kernel/context.ts";
import type { PeerDelivery } from "../../../domain/peers/guests.ts";
import type { Peer } from "../../../domain/peers/peers.ts";
import { findPeer, updatePeer } from "../../../domain/peers/peers.ts";
import { activeMembers } from "../../../domain/teams/members.ts";
import { teammatesOf } from "../../../domain/turns/turn-start.ts";
import type { Row } from "../../../store/tables.ts";
import { EarlyEnd, failure } from "../../turns/early-end.ts";
import { closingLine, mailForPrompt, mailPrompt } from "../../turns/prompts/mail-prompt.ts";
import { openingPrompt } from "../../turns/prompts/member-prompts.ts";
import type { Backend, Turn } from "../../turns/turn.ts";
import { connectPeer, sendMessageRequest, textIn, Unreachable } from "./link.ts";

const REQUEST_MS = 30 * SECOND;
const POLL_MS = { first: 50, longest: 3 * SECOND };

type Thread = Row<"peer_threads">;

const saveThread = (turn: Turn, thread: Thread) =>
  turn.updateConversation(({ tx }) =>
    tx
      .insertInto("peer_threads")
      .values(thread)
      .onConflict((conflict) => conflict.columns(["team_id", "member"]).doUpdateSet(thread))
      .execute(),
  );

/** The mail stays past the member's cursor until its reply is stored, and each try sends it under the same message id. */
async function threadFor(turn: Turn): Promise<Thread> {
  const { team, member, mail, prompt } = turn.input;
  const batch = prompt?.id ?? mail[0]?.id ?? null;
  const kept = await turn.runtime.store.db
    .selectFrom("peer_threads")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("member", "=", member.name)
    .executeTakeFirst();
  if (kept?.batch === batch) return kept;
  const thread = {
    team_id: team.id,
    member: member.name,
    batch,
    message_id: newId("batch"),
    task_id: null,
    context_id: kept?.context_id ?? null,
  };
  await saveThread(turn, thread);
  return thread;
}

async function partsFor(turn: Turn, { kind }: Peer): Promise<object[]> {
  const { team, member, charter, briefing, mail, prompt, closing } = turn.input;
  const teammates = teammatesOf(await turn.change(activeMembers), member.name);
  const letters = prompt ? [{ id: prompt.id, from: OPERATOR, text: prompt.text }] : mail.map(mailForPrompt);
  const data: PeerDelivery = {
    team: team.name,
    member: member.name,
    charter,
    teammates,
    boundaries: briefing.boundaries,
    mail: letters,
    closing: prompt ? "Your closing text will reach only that operator." : closingLine(closing),
  };
  return kind === "host"
    ? [{ data }]
    : [
        {
          text: `You are ${member.name}, a member of the team ${team.name}.\n\n${charter}\n\n${briefing.boundaries}\n\nNew mail:\n${frame("mail", letters)}\n${data.closing}`,
        },
      ];
}

const isWorking = ({ status }: RemoteTask) =>
  status?.state === TaskState.TASK_STATE_SUBMITTED || status?.state === TaskState.TASK_STATE_WORKING;

async function exchange(turn: Turn, peer: Peer, client: Client, thread: Thread): Promise<string> {
  const {
    team,
    member,
    turn: { topic },
  } = turn.input;
  const soon = (limit = REQUEST_MS) => ({ signal: withTimeout(turn.signal, limit) });
  const send = async () =>
    client.sendMessage(
      sendMessageRequest(
        {
          messageId: thread.message_id,
          contextId: thread.context_id,
          parts: await partsFor(turn, peer),
          metadata: { team: team.name, member: member.name, topic },
        },
        true,
      ),
      soon(peer.kind === "host" ? REQUEST_MS : turn.runtime.settings.turnTimeout),
    );
  const askAfter = (id: string) => client.getTask(GetTaskRequest.fromJSON({ id, historyLength: 0 }), soon());

  let answer: Reply | RemoteTask = await (thread.task_id
    ? askAfter(thread.task_id).catch((error) => (error instanceof TaskNotFoundError ? send() : Promise.reject(error)))
    : send());
  Object.assign(thread, { task_id: "id" in answer ? answer.id : null, context_id: answer.contextId || null });
  await saveThread(turn, thread);
  if (peer.problem) await hostTransaction(turn.runtime, (context) => updatePeer(context, peer.key, { problem: null }));

  for (let wait = POLL_MS.first; "id" in answer && isWorking(answer); wait = Math.min(wait * 1.3, POLL_MS.longest)) {
    await setTimeout(wait, undefined, { signal: turn.signal });
    if (!(await findPeer(readOnlyContext(turn.runtime), peer.key))) throw revoked(peer.name);
    answer = await askAfter(answer.id);
  }
  if (!("id" in answer)) return textIn(answer.parts);
  const { state, message } = answer.status ?? {};
  const text = [...answer.artifacts, message]
    .map((piece) => textIn(piece?.parts))
    .filter(Boolean)
    .join("\n\n");
  if (state === TaskState.TASK_STATE_COMPLETED || state === TaskState.TASK_STATE_INPUT_REQUIRED) return text;
  await saveThread(turn, { ...thread, batch: null });
  throw failure("setup", `${peer.name} did not take the mail. ${clip(text, 400)}`);
}

const revoked = (name: string) =>
  failure("setup", `This host is not paired with ${name}. Pair with it under that name, or remove the member.`);

/** A member whose turns a peer takes. The host waits on it with no slot and no deadline: the peer has its own. */
export const peerMember: Backend = async (turn) => {
  const { runtime, input: turnInput } = turn;
  const peer = await findPeer(readOnlyContext(runtime), turnInput.member.peer ?? "");
  if (!peer?.url) throw revoked(turnInput.member.peer ?? "a peer");
  const thread = await threadFor(turn);
  await turn.record({
    kind: "prompt",
    text: turnInput.prompt ? openingPrompt(turnInput, runtime.settings) : mailPrompt(turnInput),
  });
  let client: Client | undefined;
  try {
    client = await connectPeer(peer, turn.runtime.settings.env, withTimeout(turn.signal, REQUEST_MS));
    const connected = client;
    const text = await turn.permit.whileWaiting(() => exchange(turn, peer, connected, thread));
    if (text.trim()) await turn.record({ kind: "reply", text: clipMiddle(text, runtime.settings.limits.message * 4) });
    return text;
  } catch (error) {
    if (turn.signal.reason?.outcome?.status === "interrupted" && thread.task_id) {
      await client
        ?.cancelTask(CancelTaskRequest.fromJSON({ id: thread.task_id }), { signal: AbortSignal.timeout(5 * SECOND) })
        .catch(() => {});
    }
    if (turn.signal.aborted || error instanceof EarlyEnd) throw error;
    const problem = storable(
      clip(peer.token ? messageOf(error).replaceAll(peer.token, "[token]") : messageOf(error), 300),
    );
    await hostTransaction(runtime, (context) => updatePeer(context, peer.key, { problem }));
    if (error instanceof Unreachable)
      throw failure("unreachable", `${peer.name} is unreachable (${problem}), so the mail waits.`);
    throw failure(error instanceof Refusal ? "setup" : "transient", `The call to ${peer.name} failed: ${problem}`);
  }
};
