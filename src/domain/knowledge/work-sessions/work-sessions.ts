import { z } from "zod";
import { iso, isoOrNull } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import { quote } from "../../../core/text.ts";
import { oftenEmpty } from "../../../store/census.ts";
import { pack, packChange, unpack } from "../../../store/columns.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { nextRevision } from "../../kernel/revision.ts";
import { markBriefingStale } from "../context/retractions.ts";

export type WorkSession = Row<"work_sessions">;

export const workSessionsOf = ({ tx, team }: TeamContext) =>
  tx.selectFrom("work_sessions").selectAll().where("team_id", "=", team.id);

const stillOpen = oftenEmpty((db, teamId: string) =>
  db.selectFrom("work_sessions").selectAll().where("team_id", "=", teamId).where("ended_at", "is", null),
);

export const openWorkSession = async ({ tx, team }: TeamContext) => (await stillOpen(tx, team.id))[0];

export interface SessionFields {
  focus_area?: string;
  active_issues?: string[];
  summary?: string;
  serialized_state?: string;
}

export async function updateWorkSession(
  context: TeamContext,
  { id }: WorkSession,
  fields: SessionFields,
  end: boolean,
): Promise<WorkSession> {
  const { focus_area, active_issues, summary, serialized_state } = fields;
  context.emit("session.updated", { id });
  await markBriefingStale(context, id);
  return context.tx
    .updateTable("work_sessions")
    .set({
      focus_area,
      active_issues: packChange(active_issues),
      summary,
      serialized_state,
      revision: nextRevision,
      updated_at: context.now,
      ended_at: end ? context.now : null,
    })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Ends the open session. Starting that one again only updates it, so the call is safe to repeat. */
export async function startWorkSession(
  context: TeamContext,
  session_id: string,
  fields: SessionFields & { focus_area: string },
): Promise<WorkSession> {
  const { tx, team, now } = context;
  const open = await openWorkSession(context);
  if (open?.session_id === session_id) return updateWorkSession(context, open, fields, false);
  if (await workSessionsOf(context).where("session_id", "=", session_id).executeTakeFirst()) {
    throw new Refusal(
      "conflict",
      `The work session ${quote(session_id)} has ended. Give the new one another session_id.`,
    );
  }
  if (open) await updateWorkSession(context, open, {}, true);
  const { focus_area, active_issues = [], summary, serialized_state } = fields;
  const id = newId("ses");
  context.emit("session.updated", { id });
  return tx
    .insertInto("work_sessions")
    .values({
      id,
      team_id: team.id,
      session_id,
      focus_area,
      active_issues: pack(active_issues),
      summary,
      serialized_state,
      started_at: now,
      updated_at: now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
}

export const workSessionView = z.object({
  id: z.string(),
  sessionId: z.string(),
  focusArea: z.string(),
  activeIssues: z.array(z.string()),
  summary: z.string().nullable(),
  serializedState: z.string().nullable(),
  revision: z.number(),
  startedAt: z.string(),
  updatedAt: z.string(),
  endedAt: z.string().nullable(),
});

export const viewWorkSession = (session: WorkSession): z.output<typeof workSessionView> => ({
  id: session.id,
  sessionId: session.session_id,
  focusArea: session.focus_area,
  activeIssues: unpack(session.active_issues),
  summary: session.summary,
  serializedState: session.serialized_state,
  revision: session.revision,
  startedAt: iso(session.started_at),
  updatedAt: iso(session.updated_at),
  endedAt: isoOrNull(session.ended_at),
});
