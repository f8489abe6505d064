import type { MemberActor } from "../../core/actor.ts";
import { OPERATOR } from "../../core/actor.ts";
import { prepared } from "../../store/prepared.ts";
import { noteProposalsShown } from "../contracts/contracts.ts";
import type { TeamContext } from "../kernel/context.ts";
import { openAsks } from "../messaging/asks.ts";
import { asHandled, type Mail, mailAfter } from "../messaging/mail.ts";
import { type ClosingRoute, routeClosingText } from "../messaging/wake-rules.ts";
import { anyMember, type Member } from "../teams/members.ts";

/** A backlog is handed over in order, a batch at a time, so that it cannot overflow a prompt. */
const BATCH = { messages: 100, characters: 60_000 };

export const nextMail = prepared((db, teamId: string, member: string, after: number) =>
  mailAfter(db, teamId, member, after).orderBy("d.seq").limit(BATCH.messages),
);

const mailInHand = prepared((db, teamId: string, member: string, cursor: number, shown: number) =>
  mailAfter(db, teamId, member, cursor).where("d.seq", "<=", shown).orderBy("d.seq"),
);

export async function takeBatch(
  context: TeamContext,
  member: string,
  after: number,
  most = BATCH.messages,
): Promise<Mail[]> {
  const mail = (await nextMail(context.tx, context.team.id, member, after)).slice(0, most);
  let characters = 0;
  const batch = mail.filter((item, index) => {
    characters += item.text.length;
    return index === 0 || characters <= BATCH.characters;
  });
  await markShown(context, member, batch);
  return batch;
}

/** The open asks that a member has been shown, in this turn or an earlier one. */
export async function asksShownTo(context: TeamContext, member: Pick<Member, "name" | "shown">) {
  const ids = (await openAsks(context)).filter((ask) => ask.target === member.name).map((ask) => ask.id);
  if (ids.length === 0) return [];
  return context.tx
    .selectFrom("messages")
    .select(["id", "sender as asker", "topic", "text"])
    .where("id", "in", ids)
    .where("seq", "<=", member.shown)
    .orderBy("seq")
    .execute();
}

/** Where the closing text of the member's running turn would go if the turn ended now. */
export async function closingFor(context: TeamContext, member: Member): Promise<ClosingRoute> {
  const [mail, asks] = await Promise.all([
    mailInHand(context.tx, context.team.id, member.name, member.cursor, member.shown),
    asksShownTo(context, member),
  ]);
  return routeClosingText(mail.map(asHandled), asks);
}

/** Who has written to the member in its running turn, and expects to hear back: askers, and the operator after a post. */
export async function awaitingReply(context: TeamContext, member: Member): Promise<string[]> {
  const [mail, asks] = await Promise.all([
    mailInHand(context.tx, context.team.id, member.name, member.cursor, member.shown),
    asksShownTo(context, member),
  ]);
  const hasPost = mail.some(({ sender, mode, kind }) => sender === OPERATOR && mode === "wake" && kind !== "decision");
  return [...new Set(asks.map(({ asker }) => asker)), ...(hasPost ? [OPERATOR] : [])];
}

export interface Handover {
  mail: Mail[];
  closing: ClosingRoute;
}

/** Mail that has arrived since the turn was last given any. */
export async function handOver(context: TeamContext, { name }: MemberActor): Promise<Handover | undefined> {
  const member = await anyMember(context, name);
  const batch = await takeBatch(context, name, member.shown);
  const mail = batch.filter((item) => item.mode !== "inline");
  if (mail.length === 0) return undefined;
  context.emit("mail.updated", { member: name });
  return { mail, closing: await closingFor(context, { ...member, shown: batch.at(-1)?.seq ?? member.shown }) };
}

const raiseShown = prepared((db, teamId: string, member: string, shown: number) =>
  db
    .updateTable("members")
    .set({ shown })
    .where("team_id", "=", teamId)
    .where("name", "=", member)
    .where("shown", "<", shown),
);

export async function markShown(context: TeamContext, member: string, mail: Mail[]): Promise<void> {
  const last = mail.at(-1);
  if (!last) return;
  await raiseShown(context.tx, context.team.id, member, last.seq);
  const proposals = mail.filter((item) => item.kind === "proposal").map((item) => item.id);
  await noteProposalsShown(context, member, proposals);
}
