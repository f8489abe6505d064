import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { quote } from "../../../core/text.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { everyone, reviewers, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { checkRevision, expectedRevision } from "../../kernel/revision.ts";
import { authorOf } from "../authorship.ts";
import { retract } from "../context/retractions.ts";
import { screenOrRefuse } from "../held-records.ts";
import type { SessionFields } from "./work-sessions.ts";
import {
  openWorkSession,
  startWorkSession,
  updateWorkSession,
  viewWorkSession,
  workSessionsOf,
  workSessionView,
} from "./work-sessions.ts";

const focus_area = field.text.max(2000);

const details = {
  active_issues: field.list.optional(),
  summary: z.string().optional(),
  serialized_state: z.string().optional().describe("For tools. It is never put in a prompt."),
};

/** A session is in every member's prompt with no review, so an ordinary member cannot write one. */
const instead = "Ask the Coordinator or the operator to change the team's focus.";

const vetSession = (context: TeamContext & { actor: Actor }, input: SessionFields & { session_id?: string }) =>
  screenOrRefuse(context, authorOf(context.actor), "The work session", [
    input.session_id,
    input.focus_area,
    input.active_issues?.join("\n"),
    input.summary,
    input.serialized_state,
  ]);

export const sessionStart = teamOperation({
  name: "session_start",
  description: "Set the team's current focus, which every member is told. It ends the work session that was open.",
  allow: reviewers,
  instead,
  reach: "coordinator",
  unlisted: ["serialized_state"],
  input: z.object({ session_id: field.line, focus_area, ...details }),
  output: workSessionView,
  async run(context, input) {
    vetSession(context, input);
    return viewWorkSession(await startWorkSession(context, input.session_id, input));
  },
});

export const sessionCurrent = teamOperation({
  name: "session_current",
  description: "Show the open work session, or null.",
  allow: everyone,
  effect: "reads",
  input: z.object({}),
  output: workSessionView.nullable(),
  async run(context) {
    const session = await openWorkSession(context);
    return session ? viewWorkSession(session) : null;
  },
});

export const sessionUpdate = teamOperation({
  name: "session_update",
  description: "Change the open work session, or end it.",
  allow: reviewers,
  instead,
  reach: "coordinator",
  unlisted: ["session_id", "serialized_state", "expected_revision"],
  input: z.object({
    session_id: field.optionalLine.describe("Refuse unless this is the open one."),
    focus_area: focus_area.optional(),
    ...details,
    end: z.boolean().default(false),
    expected_revision: expectedRevision,
  }),
  output: workSessionView,
  async run(context, input) {
    const session = await openWorkSession(context);
    if (!session)
      throw new Refusal("not-found", `${context.team.name} has no open work session. Start one with session_start.`);
    if (input.session_id && input.session_id !== session.session_id) {
      throw new Refusal(
        "conflict",
        `The open work session is ${quote(session.session_id)}, not ${quote(input.session_id)}.`,
      );
    }
    checkRevision(
      { name: `The work session ${quote(session.session_id)}`, revision: session.revision },
      input.expected_revision,
    );
    vetSession(context, input);
    if (input.end) await retract(context, session.id, `The work session ${quote(session.session_id)} has ended.`);
    return viewWorkSession(await updateWorkSession(context, session, input, input.end));
  },
});

export const sessionList = teamOperation({
  name: "session_list",
  description: "List the team's work sessions, newest first.",
  allow: everyone,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(workSessionView),
  run: async (context, page) => mapPage(await readPage(workSessionsOf(context), "id", page, "desc"), viewWorkSession),
});
