import { HOST } from "../../core/actor.ts";
import { isNoReply, withoutReasoning } from "../../core/models/closing-text.ts";
import { storable } from "../../core/text.ts";
import type { TurnStatus } from "../../core/vocabulary.ts";
import { pack, unpack } from "../../store/columns.ts";
import { prepared } from "../../store/prepared.ts";
import type { TurnRow } from "../../store/tables.ts";
import { addBlock } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { answerAsk, cancelAsks, findAsk } from "../messaging/asks.ts";
import { postAsMember } from "../messaging/member-post.ts";
import { notify, readAheadOfPost } from "../messaging/message-log.ts";
import { countTurn } from "../spend/ledger.ts";
import { withdrawBriefs } from "../tasks/graphs/attempts.ts";
import { anyMember, type Member } from "../teams/members.ts";
import { closePrompt } from "./direct-prompts.ts";
import { closingFor } from "./mail-handover.ts";
import { type Failure, nextTry } from "./retry-policy.ts";

export type Outcome =
  | { status: "completed"; text: string; isCut?: boolean }
  | { status: "interrupted" | "suspended" | "cut-off"; cause: string }
  | ({ status: "failed" } & Failure);

const closeTurn = prepared((db, id: string, status: TurnStatus, cause: string | null, ended_at: number) =>
  db
    .updateTable("turns")
    .set({ status, cause, ended_at })
    .where("id", "=", id)
    .where("ended_at", "is", null)
    .returningAll(),
);

const moveCursor = prepared((db, teamId: string, name: string, cursor: number, failures: number) =>
  db
    .updateTable("members")
    .set({ cursor, shown: cursor, failures })
    .where("team_id", "=", teamId)
    .where("name", "=", name),
);

/** Records how a turn ended, and moves the member's cursor in the same transaction. Only the first call counts. */
export async function endTurn(context: TeamContext, turnId: string, outcome: Outcome): Promise<TurnRow | undefined> {
  const { tx, now } = context;
  const { status } = outcome;
  const cause = status === "completed" ? null : storable(outcome.cause);
  const [turn] = await closeTurn(tx, turnId, status, cause, now);
  if (!turn) return undefined;
  context.emit("turn.ended", { turnId, member: turn.member, status, cause });
  if (turn.member === HOST) return turn;
  const { prompt } = unpack(turn.receipt);
  const closing = status === "completed" ? closingText(outcome) : undefined;
  const willPost = closing?.isEmpty === false && !prompt;
  const [member] = await Promise.all([
    anyMember(context, turn.member),
    willPost && readAheadOfPost(context, turn.topic),
  ]);
  // A native turn that completes has seen each of its calls through. A coding CLI can end with one still open.
  if (!closing || turn.backend !== "native") await closeOpenCalls(context, turn);
  if (!closing && turn.input_tokens + turn.output_tokens === 0) await countTurn(context, turn, -1);
  if (closing && willPost) await postClosingText(context, turn, member, closing);

  // An interrupted turn's mail is dropped. Any other unfinished turn's mail is offered again.
  const handled = status === "completed" || status === "interrupted";
  const failures = handled ? 0 : member.failures + Number(status === "failed");
  const cursor = handled ? member.shown : member.cursor;
  await moveCursor(tx, context.team.id, member.name, cursor, failures);

  if (!handled && turn.conversation !== member.name) await withdrawBriefs(context, member.name, turn.conversation);
  if (handled && prompt) await closePrompt(context, prompt, closing?.text);
  if (status === "interrupted" && !prompt) {
    await notify(context, { topic: turn.topic, text: `The operator interrupted ${member.name}'s turn.` });
  }
  if (status === "failed") {
    const receipt = pack({ ...unpack(turn.receipt), shownUpTo: member.shown });
    await tx.updateTable("turns").set({ receipt }).where("id", "=", turn.id).execute();
    const until = nextTry(outcome, failures, now);
    const parked = outcome.kind === "setup" ? "setup" : "failure";
    await addBlock(context, {
      member: member.name,
      cause: until ? "retry" : parked,
      reason: outcome.cause,
      until,
      topic: turn.topic,
    });
  }
  return turn;
}

/** They become uncertain. An action that one waited for stays in the inbox, and an ask is cancelled. */
async function closeOpenCalls(context: TeamContext, turn: TurnRow): Promise<void> {
  const { tx, team } = context;
  await tx
    .updateTable("steps")
    .set({ status: "uncertain" })
    .where("turn_id", "=", turn.id)
    .where("status", "=", "started")
    .execute();
  await tx
    .updateTable("approvals")
    .set({ turn_id: null })
    .where("status", "=", "pending")
    .where("team_id", "=", team.id)
    .where("turn_id", "=", turn.id)
    .execute();
  const reason = `${turn.member}'s turn ended while it waited`;
  await cancelAsks(context, (ask) => ask.turn_id === turn.id && ask.waiting === 1, reason);
}

function fitToLimit(text: string, limit: number, turn: TurnRow): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const pointer = `\n\n[Cut. The whole text is in the journal of turn ${turn.id}.]`;
  const kept = new Uint8Array(Math.max(limit - pointer.length, 0));
  return (text.slice(0, new TextEncoder().encodeInto(text, kept).read) + pointer).slice(0, limit);
}

const CUT_MARK = "[Cut short: the model did not finish this reply.]";

function closingText({ text: raw, isCut = false }: Extract<Outcome, { status: "completed" }>) {
  const text = storable(withoutReasoning(raw, { isCut })).trim();
  const isEmpty = isNoReply(text);
  return { text: isCut && !isEmpty ? `${text}\n\n${CUT_MARK}` : text, isCut, isEmpty };
}

async function postClosingText(
  context: TeamContext,
  turn: TurnRow,
  member: Member,
  closing: ReturnType<typeof closingText>,
) {
  const text = fitToLimit(closing.text, context.settings.limits.message, turn);
  const { answers, chain, ...address } = await closingFor(context, member);
  // Half an answer leaves the question open, so its member is reminded of it.
  const ask = answers && !closing.isCut ? await findAsk(context, answers) : undefined;
  if (ask) await answerAsk(context, ask, text, { chain });
  else
    await postAsMember(context, { ...address, from: member.name, kind: "note", text, chain }, { alwaysStored: true });
}
