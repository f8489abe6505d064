import { unpack } from "../../../store/columns.ts";
import { rejectDiscardedProposal } from "../../contracts/verdicts.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { cancelAsks, findAsk, settleAsk, updateAsk } from "../../messaging/asks.ts";
import { wake } from "../../messaging/breaker.ts";
import { parkIfForOperator } from "../../messaging/member-post.ts";
import { assignSequence, deliveriesFor, type Message, messageById, notify } from "../../messaging/message-log.ts";

/** The message gets a new place in the log, ahead of every cursor. The operator has read it, so no guard applies. */
export async function releaseHeld(context: TeamContext, id: string): Promise<void> {
  const held = await messageById(context, id);
  const address = { from: held.sender, to: held.recipient, wakes: held.wakes && unpack(held.wakes) };
  const { seq } = await assignSequence(context, held.topic, await deliveriesFor(context, address));
  await context.tx.updateTable("messages").set({ seq, hold: null }).where("id", "=", id).execute();
  context.emit("message.released", { id });

  const message: Message = { ...held, seq, hold: null };
  if ((await findAsk(context, id))?.status === "held") {
    await updateAsk(context, id, { status: "open", deadline: context.now + context.team.ask_timeout });
  }
  await settleAsk(context, message);
  await parkIfForOperator(context, message);
  await notify(context, { to: held.sender, topic: held.topic, text: `The operator released your message ${id}.` });
}

export async function discardHeld(context: TeamContext, id: string, comment: string | undefined): Promise<void> {
  const { sender, topic } = await messageById(context, id);
  await context.tx.updateTable("messages").set({ hold: "discarded" }).where("id", "=", id).execute();
  context.emit("message.discarded", { id });
  await cancelAsks(context, (ask) => ask.id === id, "the operator discarded it");
  await rejectDiscardedProposal(context, id);
  const text = `The operator discarded your held message ${id}. Nobody read it.${comment ? ` Comment: ${comment}` : ""}`;
  await wake(context, sender, "operator", { topic, text });
}
