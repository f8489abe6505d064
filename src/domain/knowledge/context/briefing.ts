import type { TurnRow } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { boundariesText } from "./boundaries.ts";
import type { Context, Note } from "./compiler.ts";
import { notesText } from "./compiler.ts";

/** A turn's context, as text. */
export interface Briefing {
  /** For the stable start of the prompt. */
  boundaries: string;
  /** What the member's conversation has not been told. It goes with the turn's mail. */
  news: string;
  /** The rest, for a conversation that must start afresh. */
  known: string;
  /** The records in `news` and `known`. */
  ids: string[];
}

/** Splits the context by what the conversation holds already, and notes that this turn gives it the rest. */
export async function buildBriefing(
  { tx, team }: TeamContext,
  turn: TurnRow,
  { boundaries, notes }: Context,
): Promise<Briefing> {
  const briefing = { boundaries: boundariesText(boundaries), news: "", known: "", ids: notes.map((note) => note.id) };
  if (notes.length === 0) return briefing;
  // A turn that did not complete may never have got its prompt to the model.
  const told = await tx
    .selectFrom("briefings as b")
    .innerJoin("turns as t", "t.id", "b.turn_id")
    .select("b.record_id")
    .where("b.team_id", "=", team.id)
    .where("b.member", "=", turn.member)
    .where("b.record_id", "in", briefing.ids)
    .where("t.status", "=", "completed")
    .where("t.conversation", "=", turn.conversation)
    .where("t.backend", "=", turn.backend)
    .execute();
  const isKnown = (note: Note) => told.some((row) => row.record_id === note.id);
  const news = notes.filter((note) => !isKnown(note));
  if (news.length > 0) {
    await tx
      .insertInto("briefings")
      .values(news.map(({ id }) => ({ team_id: team.id, member: turn.member, record_id: id, turn_id: turn.id })))
      .onConflict((conflict) => conflict.columns(["team_id", "member", "record_id"]).doUpdateSet({ turn_id: turn.id }))
      .execute();
  }
  return { ...briefing, news: notesText(news), known: notesText(notes.filter(isKnown)) };
}
