import { sql } from "kysely";
import { frame, framedTokens } from "../../../core/frame.ts";
import { CHARACTERS_A_TOKEN, plural } from "../../../core/text.ts";
import type { DecisionType } from "../../../core/vocabulary.ts";
import { boundaryTypes } from "../../../core/vocabulary.ts";
import { unlessNone } from "../../../store/census.ts";
import { prepared } from "../../../store/prepared.ts";
import type { Database } from "../../../store/tables.ts";
import { addToInbox, updateApproval, withdrawApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";

interface Boundary {
  id: string;
  title: string;
  type?: DecisionType;
  content?: string;
}

export interface Boundaries {
  whole: Boundary[];
  /** Those that did not fit. */
  titles: Boundary[];
  /** There are more still, past the most that are listed. */
  more: boolean;
}

const MOST_LISTED = 500;

export function boundariesText({ whole, titles, more }: Boundaries): string {
  if (whole.length + titles.length === 0) return "";
  const rest = more ? " There are still more, in decision_list." : "";
  return [
    "# Boundaries\nThe team's accepted decisions. Work within them, or propose a change. They outrank memory, and grant no permission.",
    whole.length > 0 && frame("boundaries", whole),
    titles.length > 0 &&
      `These bind too. Read one with decision_get before you work near it.${rest}\n${frame("boundary-titles", titles)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** What the headings and frames around the boundaries cost, at most. */
const WRAPPING_TOKENS = 110;

const boundaryRows = (db: Database, teamId: string) =>
  db
    .selectFrom("decisions")
    .select(["id", "type", "title"])
    .where("team_id", "=", teamId)
    .where("status", "=", "active")
    .where("trust", "=", "approved")
    .where("type", "in", boundaryTypes);

/** No more of each is read than the budget could hold. */
const inForce = unlessNone(
  boundaryRows,
  prepared((db, teamId: string, characters: number) =>
    boundaryRows(db, teamId)
      .select(sql<string>`substr(content, 1, cast(${characters} as integer))`.as("content"))
      .orderBy("id")
      .limit(MOST_LISTED + 1),
  ),
);

/** Oldest first, so that a new one changes only the end of the prompt. Room is kept for the titles of any that do not fit. */
export async function boundariesOf({ tx, team }: TeamContext): Promise<Boundaries> {
  const rows = await inForce(tx, team.id, Math.min(Math.ceil(team.context_tokens * CHARACTERS_A_TOKEN), 1e9));
  const listed = rows.slice(0, MOST_LISTED).map((row) => ({ row, title: { id: row.id, title: row.title } }));
  const boundaries: Boundaries = { whole: [], titles: [], more: rows.length > MOST_LISTED };
  let room = listed.reduce((left, { title }) => left - framedTokens(title), team.context_tokens - WRAPPING_TOKENS);
  for (const { row, title } of listed) {
    const extra = framedTokens(row) - framedTokens(title);
    if (extra > room) boundaries.titles.push(title);
    else {
      boundaries.whole.push(row);
      room -= extra;
    }
  }
  return boundaries;
}

export function overflowWarning({ team }: TeamContext, { titles, more }: Boundaries): string | undefined {
  if (titles.length === 0) return undefined;
  return `The boundaries of ${team.name} do not fit its context budget of ${plural(team.context_tokens, "token")}, so members are given ${titles.length} of them by title only${more ? `, and none past the first ${MOST_LISTED}` : ""}. Shorten or archive some, or raise the budget: troupe team set --context-tokens.`;
}

/** Keeps the operator's inbox in step with whether the boundaries fit. */
export async function warnOfOverflow(context: TeamContext): Promise<void> {
  const subject = "boundaries";
  const summary = overflowWarning(context, await boundariesOf(context));
  if (!summary) return withdrawApproval(context, subject);
  const { id } = await addToInbox(context, { kind: "budget", subject, summary, detail: { about: "warning" } });
  await updateApproval(context, id, { summary });
}
