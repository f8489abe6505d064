import { z } from "zod";
import { COORDINATOR } from "../../core/actor.ts";
import { iso, isoOrNull } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { checkSize } from "../../core/limits.ts";
import { quote } from "../../core/text.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { flag, flagChange } from "../../store/columns.ts";
import { withdrawApproval } from "../approvals/inbox.ts";
import type { HostContext, TeamContext } from "../kernel/context.ts";
import { hostOperation, owner, ownerAndViewers, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { teamFor } from "../kernel/team-lookup.ts";
import { topicNamed } from "../messaging/topics.ts";
import { activeMember, anyMember } from "../teams/members.ts";
import type { Schedule } from "./schedules.ts";
import { fireSchedule, updateSchedule } from "./schedules.ts";
import type { Timing } from "./timetable.ts";
import { localTimezone, nextFiring, timezone } from "./timetable.ts";

const UPCOMING = 3;

const scheduleView = z.object({
  id: z.string(),
  team: z.string(),
  when: z.string(),
  timezone: z.string(),
  text: z.string(),
  topic: z.string(),
  to: z.string().nullable(),
  goal: z.boolean(),
  status: z.enum(["active", "paused", "finished"]),
  nextRunAt: z.string().nullable(),
  upcoming: z.array(z.string()).describe("The next few firings."),
  lastRunAt: z.string().nullable(),
});

function firingsFrom(timing: Timing, first: number | null): string[] {
  const times = [];
  for (let time = first; time !== null && times.length < UPCOMING; time = nextFiring(timing, time))
    times.push(iso(time));
  return times;
}

function viewSchedule(schedule: Schedule, team: string): z.output<typeof scheduleView> {
  const { id, timing: when, timezone, text, topic, recipient: to, paused, next_run_at } = schedule;
  const upcoming = firingsFrom(schedule, next_run_at);
  const status = paused ? "paused" : next_run_at === null ? "finished" : "active";
  return {
    id,
    team,
    when,
    timezone,
    text,
    topic,
    to,
    goal: schedule.is_goal === 1,
    status,
    upcoming,
    nextRunAt: isoOrNull(next_run_at),
    lastRunAt: isoOrNull(schedule.last_run_at),
  };
}

function firstFiring(timing: Timing, now: number): number {
  const time = nextFiring(timing, now);
  if (time === null) throw new Refusal("invalid", `when: ${quote(timing.timing)} has no time left to fire.`);
  return time;
}

export const scheduleCreate = teamOperation({
  name: "schedule_create",
  description: "Post a text to the team as the operator, or give it a goal, at set times.",
  allow: owner,
  input: z.object({
    when: field.line.describe("cron:EXPRESSION, every:DURATION, or at:ISO_TIME."),
    text: field.text,
    topic: field.optionalLine,
    to: field.optionalLine,
    timezone: timezone.optional().describe("Default: the host's."),
    goal: z.boolean().default(false).describe("The text is a goal, which the Coordinator plans and which then starts."),
  }),
  output: scheduleView,
  async run(context, { when, text, topic = DEFAULT_TOPIC, to, goal, timezone = localTimezone() }) {
    if (goal) await activeMember(context, COORDINATOR);
    const { tx, team, now } = context;
    checkSize(context.settings.limits, "message", "The message", text);
    const timing = { timing: when, timezone, created_at: now };
    const schedule: Schedule = {
      ...timing,
      id: newId("sch"),
      team_id: team.id,
      text,
      topic: (await topicNamed(context, topic)).name,
      is_goal: flag(goal),
      paused: 0,
      last_run_at: null,
      recipient: to ? (await activeMember(context, to)).name : null,
      next_run_at: firstFiring(timing, now),
    };
    await tx.insertInto("schedules").values(schedule).execute();
    context.emit("schedule.updated", { id: schedule.id });
    return viewSchedule(schedule, team.name);
  },
});

export const schedulePreview = hostOperation({
  name: "schedule_preview",
  description: "Show when a schedule would fire, without making it.",
  allow: owner,
  reach: "direct",
  effect: "reads",
  input: z.object({ when: field.line, timezone: timezone.optional().describe("Default: the host's.") }),
  output: scheduleView.pick({ upcoming: true }),
  async run({ now }, { when, timezone = localTimezone() }) {
    const timing = { timing: when, timezone, created_at: now };
    return { upcoming: firingsFrom(timing, firstFiring(timing, now)) };
  },
});

export const scheduleList = hostOperation({
  name: "schedule_list",
  description: "List the schedules with their next firings, across teams unless project_id is given.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({ project_id: field.reference.optional(), ...pageInput }),
  output: pageOf(scheduleView),
  async run(context, input) {
    const { tx, actor } = context;
    const all = tx
      .selectFrom("schedules")
      .innerJoin("teams", "teams.id", "team_id")
      .selectAll("schedules")
      .select("teams.name as team");
    const query =
      input.project_id || actor.teamId
        ? all.where("team_id", "=", (await teamFor(context, actor, input.project_id)).id)
        : all.where("archived_at", "is", null);
    return mapPage(await readPage(query, "schedules.id", input), (row) => viewSchedule(row, row.team));
  },
});

async function scheduleById({ tx, team }: HostContext & Partial<TeamContext>, id: string): Promise<Schedule> {
  const schedule = await tx.selectFrom("schedules").selectAll().where("id", "=", id).executeTakeFirst();
  if (schedule && (!team || team.id === schedule.team_id)) return schedule;
  throw new Refusal("not-found", `No schedule ${quote(id)}. See: troupe schedule list.`);
}

const control = <Name extends string>(
  name: Name,
  description: string,
  act: (context: TeamContext, schedule: Schedule) => Promise<Schedule>,
) =>
  teamOperation({
    name,
    description,
    allow: owner,
    teamOf: async (context, { id }) => (await scheduleById(context, id)).team_id,
    input: z.object({ id: field.reference }),
    output: scheduleView,
    run: async (context, { id }) =>
      viewSchedule(await act(context, await scheduleById(context, id)), context.team.name),
  });

export const scheduleUpdate = teamOperation({
  name: "schedule_update",
  description: "Change a schedule. A paused one stays paused.",
  allow: owner,
  teamOf: async (context, { id }) => (await scheduleById(context, id)).team_id,
  input: z.object({
    id: field.reference,
    when: field.line.optional(),
    text: field.text.optional(),
    topic: field.optionalLine,
    to: field.optionalLine.nullable().describe("Null is the whole team."),
    timezone: timezone.optional(),
    goal: z.boolean().optional(),
  }),
  output: scheduleView,
  async run(context, { id, text, topic, to, goal, ...input }) {
    if (goal) await activeMember(context, COORDINATOR);
    const before = await scheduleById(context, id);
    const { when = before.timing, timezone = before.timezone } = input;
    checkSize(context.settings.limits, "message", "The message", text ?? "");
    // An interval is counted from when it was set.
    const timing = { timing: when, timezone, created_at: when === before.timing ? before.created_at : context.now };
    const next = when !== before.timing || timezone !== before.timezone ? firstFiring(timing, context.now) : undefined;
    const after = await updateSchedule(context, id, {
      ...timing,
      text,
      topic: topic && (await topicNamed(context, topic)).name,
      recipient: to && (await activeMember(context, to)).name,
      is_goal: flagChange(goal),
      next_run_at: before.paused ? null : next,
    });
    return viewSchedule(after, context.team.name);
  },
});

export const schedulePause = control("schedule_pause", "Stop a schedule from firing.", (context, { id }) =>
  updateSchedule(context, id, { paused: 1, next_run_at: null }),
);

export const scheduleResume = control(
  "schedule_resume",
  "Let a schedule fire again, from its next time.",
  async (context, schedule) => {
    if (schedule.recipient && (await anyMember(context, schedule.recipient)).retired_at !== null)
      throw new Refusal(
        "conflict",
        `It posts to ${schedule.recipient}, who has left. First: troupe schedule edit ${schedule.id} --to MEMBER`,
      );
    await withdrawApproval(context, `schedule:${schedule.id}`);
    return updateSchedule(context, schedule.id, {
      paused: 0,
      next_run_at: schedule.next_run_at ?? firstFiring(schedule, context.now),
    });
  },
);

export const scheduleRun = control(
  "schedule_run",
  "Post a schedule's text now. Its times stay as they are.",
  fireSchedule,
);

export const scheduleDelete = control("schedule_delete", "Delete a schedule.", async (context, { id }) => {
  const last = await updateSchedule(context, id, { next_run_at: null });
  await context.tx.deleteFrom("schedules").where("id", "=", id).execute();
  await withdrawApproval(context, `schedule:${id}`);
  return last;
});
