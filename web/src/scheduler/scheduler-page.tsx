import { Link } from "@tanstack/react-router";
import { CalendarClockIcon, PlusIcon } from "lucide-react";
import { clip } from "../../../src/core/text.ts";
import { DEFAULT_TOPIC } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useAll, usePages, useRead } from "../api/queries.ts";
import { teamPath } from "../api/team.ts";
import type { ItemOf } from "../api/types.ts";
import { Badge, State } from "../ui/badge.tsx";
import { Action } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { checked, type Fields } from "../ui/edits.ts";
import { Excerpt } from "../ui/excerpt.tsx";
import { Input, Select, TextArea } from "../ui/fields.tsx";
import { useField, type Values } from "../ui/form-state.ts";
import { Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Page } from "../ui/page.tsx";
import { DEFAULT_TIMING, timingOf, whenInWords } from "./timing.ts";
import { inZone, rewordingTiming, TimingFields, timingField, whenIn } from "./timing-fields.tsx";

type Schedule = ItemOf<"schedule_list">;

const scheduleIn = ({ text, given }: Values) => ({
  text: text("text"),
  goal: text("goal") !== "",
  topic: given("topic") ?? DEFAULT_TOPIC,
  to: given("to"),
  timezone: text("timezone"),
});

const scheduleFields = ({ team, text, goal, topic, to, timezone, when }: Schedule): Fields => ({
  timing: timingField(timingOf(when)),
  ...{ project_id: team, text, goal: checked(goal), topic, to: to ?? "", timezone },
});

function ScheduleFields({ teams }: { teams: string[] }) {
  const [project_id] = useField("project_id");
  const members = useRead("team_get", { project_id }).data?.members.filter(({ status }) => status === "active") ?? [];
  return (
    <>
      <div className="grid grid-cols-2 gap-4">
        <Select label="Job type" name="goal" none="Post to a team" choices={[[checked(true), "Run a goal"]]} />
        <Select label="Team" name="project_id" choices={teams} />
        <Select label="To" name="to" none="Everyone" choices={members.map(({ name }) => name)} />
        <Input label="Topic" name="topic" placeholder="general" />
      </div>
      <TextArea label="Text" name="text" required hint="It is posted as you." />
      <TimingFields />
    </>
  );
}

function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const { id, team, topic, to, text, when, timezone: timeZone, status, upcoming, lastRunAt } = schedule;
  const save = (values: Values) =>
    call("schedule_update", {
      id,
      ...values.edited({ ...scheduleIn(values), to: values.given("to") ?? null }),
      when: values.isEdited("timing") ? whenIn(values.text("timing")) : undefined,
    }).catch(rewordingTiming(values.text("timing")));
  return (
    <li className="grid grid-cols-1 gap-2">
      <div className="row">
        <Link to={teamPath(team)} search={{ topic }} className="font-medium hover:underline">
          {team} #{topic}
        </Link>
        {to && <span className="text-muted">to {to}</span>}
        {schedule.goal && <Badge>Goal</Badge>}
        <State is={status} />
        <span className="meta">{whenInWords(when)}</span>
      </div>
      <Excerpt>{text}</Excerpt>
      <p className="meta">
        {upcoming.length > 0 && `Next: ${upcoming.map(inZone(timeZone)).join(" · ")} (${timeZone}). `}
        {lastRunAt && (
          <>
            Last ran <Time at={lastRunAt} />.
          </>
        )}
      </p>
      <div className="row empty:hidden">
        <Action done={`Posted to ${team}.`} run={() => call("schedule_run", { id })}>
          Run now
        </Action>
        {status !== "finished" && (
          <Action run={() => call(status === "paused" ? "schedule_resume" : "schedule_pause", { id })}>
            {status === "paused" ? "Resume" : "Pause"}
          </Action>
        )}
        <FormButton
          button={{ children: "Edit" }}
          title="Edit this schedule"
          submit="Save"
          draft={`schedule ${id}`}
          saved={scheduleFields(schedule)}
          inWords={(name, value) => name === "timing" && whenInWords(whenIn(value))}
          onSubmit={save}
        >
          <ScheduleFields teams={[team]} />
        </FormButton>
        <FormButton
          button={{ look: "danger", children: "Delete" }}
          title="Delete this schedule"
          description={`${whenInWords(when)}: ${clip(text, 200)}`}
          submit="Delete"
          look="danger"
          onSubmit={() => call("schedule_delete", { id })}
        />
      </div>
    </li>
  );
}

export function SchedulerPage() {
  const list = usePages("schedule_list", {});
  const teams = useAll("team_list").map(({ name }) => name);
  const save = (values: Values) =>
    call("schedule_create", {
      project_id: values.text("project_id"),
      when: whenIn(values.text("timing")),
      ...scheduleIn(values),
    }).catch(rewordingTiming(values.text("timing")));
  const create = (
    <FormButton
      button={{
        look: "primary",
        icon: PlusIcon,
        children: "New schedule",
        missing: teams.length === 0 && "Make a team first",
      }}
      title="New schedule"
      submit="Create schedule"
      initial={{
        timing: timingField(DEFAULT_TIMING),
        project_id: teams[0] ?? "",
        timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
      }}
      onSubmit={save}
    >
      <ScheduleFields teams={teams} />
    </FormButton>
  );
  return (
    <Page title="Scheduler" subtitle="Kickoffs that are posted for you." actions={list.data?.length !== 0 && create}>
      <Paged
        list={list}
        empty={
          <Empty icon={CalendarClockIcon} title="No schedules yet" action={create}>
            Start sprint planning every Monday, or triage every morning.
          </Empty>
        }
      >
        {(schedule) => <ScheduleRow key={schedule.id} schedule={schedule} />}
      </Paged>
    </Page>
  );
}
