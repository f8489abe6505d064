import { unpack } from "../../../store/columns.ts";
import { rejectDiscardedProposal } from "../../contracts/verdicts.ts";
import type { Scope } from "../../kernel/context.ts";
import { cancelAsks, findAsk, settleAsk, updateAsk } from "../../messaging/asks.ts";
import { parkIfForOperator } from "../../messaging/member-post.ts";
import { type Message, messageById, notify, place, route } from "../../messaging/message-log.ts";

/** The message gets a new place in the log, ahead of every cursor. The operator has read it, so no guard applies. */
export async function releaseHeld(scope: Scope, id: string): Promise<void> {
  const held = await messageById(scope, id);
  const address = { from: held.sender, to: held.recipient, wakes: held.wakes && unpack(held.wakes) };
  const { seq } = await place(scope, held.topic, await route(scope, address));
  await scope.tx.updateTable("messages").set({ seq, hold: null }).where("id", "=", id).execute();
  scope.announce("message.released", { id });

  const message: Message = { ...held, seq, hold: null };
  if ((await findAsk(scope, id))?.status === "held") {
    await updateAsk(scope, id, { status: "open", deadline: scope.now + scope.team.ask_timeout });
  }
  await settleAsk(scope, message);
  await parkIfForOperator(scope, message);
  await notify(scope, { to: held.sender, topic: held.topic, text: `The operator released your message ${id}.` });
}

export async function discardHeld(scope: Scope, id: string, comment: string | undefined): Promise<void> {
  const { sender, topic } = await messageById(scope, id);
  await scope.tx.updateTable("messages").set({ hold: "discarded" }).where("id", "=", id).execute();
  scope.announce("message.discarded", { id });
  await cancelAsks(scope, (ask) => ask.id === id, "the operator discarded it");
  await rejectDiscardedProposal(scope, id);
  const text = `The operator discarded your held message ${id}. Nobody read it.${comment ? ` Comment: ${comment}` : ""}`;
  await notify(scope, { to: sender, wakes: [sender], topic, text });
}
