import { Link } from "@tanstack/react-router";
import { CalendarClockIcon, PlusIcon } from "lucide-react";
import { useState } from "react";
import { oneOf } from "../../../src/core/lists.ts";
import { DEFAULT_TOPIC } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useAll, usePages, useRead } from "../api/queries.ts";
import { teamPath } from "../api/team.ts";
import type { ItemOf } from "../api/types.ts";
import { Badge, State } from "../ui/badge.tsx";
import { Action } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Excerpt } from "../ui/excerpt.tsx";
import { Input, Select, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Page } from "../ui/page.tsx";

const forms = {
  cron: { label: "Cron expression", defaultValue: "0 9 * * 1", hint: "Minute, hour, day, month, weekday." },
  every: { label: "Interval", defaultValue: "4h", hint: "Such as 15m, 4h or 1d." },
  at: { label: "Time", type: "datetime-local" },
};

const scheduleIn = ({ text, given }: Values) => ({
  when: `${text("form")}:${text("value")}`,
  text: text("text"),
  goal: text("job") === "goal",
  topic: given("topic") ?? DEFAULT_TOPIC,
  to: given("to"),
  timezone: text("timezone"),
});

function ScheduleFields({ teams, current }: { teams: string[]; current?: ItemOf<"schedule_list"> }) {
  const [, currentForm = "", currentValue] = /^(\w+):\s*(.*)/.exec(current?.when ?? "") ?? [];
  const formNamed = (name: string) => oneOf(["every", "at"], name.toLowerCase()) ?? "cron";
  const [team, setTeam] = useState(teams[0] ?? "");
  const [form, setForm] = useState<keyof typeof forms>(formNamed(currentForm));
  const members =
    useRead("team_get", { project_id: team }).data?.members.filter(({ status }) => status === "active") ?? [];
  const timeZone = current?.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const recipients = new Set([...(current?.to ? [current.to] : []), ...members.map(({ name }) => name)]);
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <Select
          label="Job type"
          name="job"
          defaultValue={current?.goal ? "goal" : "post"}
          choices={[
            ["post", "Post to a team"],
            ["goal", "Run a goal"],
          ]}
        />
        <Select label="Team" name="team" value={team} onChoose={setTeam} choices={teams} />
        <Select label="To" name="to" none="Everyone" defaultValue={current?.to ?? ""} choices={[...recipients]} />
        <Input label="Topic" name="topic" placeholder="general" defaultValue={current?.topic} />
      </div>
      <TextArea label="Text" name="text" required hint="It is posted as you." defaultValue={current?.text} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Select
          label="Repeats"
          name="form"
          value={form}
          onChoose={(chosen) => setForm(formNamed(chosen))}
          choices={[
            ["cron", "By the calendar"],
            ["every", "At an interval"],
            ["at", "Never"],
          ]}
        />
        <Input
          key={form}
          name="value"
          required
          {...forms[form]}
          {...(current && form === formNamed(currentForm) && { type: "text", defaultValue: currentValue })}
        />
      </div>
      <Select
        label="Time zone"
        name="timezone"
        defaultValue={timeZone}
        choices={[...new Set([timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])]}
      />
    </>
  );
}

function Schedule(schedule: ItemOf<"schedule_list">) {
  const { id, team, topic, to, text, when, timezone: timeZone, status, upcoming, lastRunAt } = schedule;
  const inZone = (time: string) =>
    new Date(time).toLocaleString(undefined, {
      timeZone,
      weekday: "short",
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
    });
  return (
    <li className="grid grid-cols-1 gap-2">
      <div className="row">
        <Link to={teamPath(team)} search={{ topic }} className="font-medium hover:underline">
          {team} #{topic}
        </Link>
        {to && <span className="text-muted">to {to}</span>}
        {schedule.goal && <Badge>Goal</Badge>}
        <State is={status} />
        <code className="meta">{when}</code>
      </div>
      <Excerpt>{text}</Excerpt>
      <p className="meta">
        {upcoming.length > 0 && `Next: ${upcoming.map(inZone).join(" · ")} (${timeZone}). `}
        {lastRunAt && (
          <>
            Last ran <Time at={lastRunAt} />.
          </>
        )}
      </p>
      <div className="row empty:hidden">
        <Action run={() => call("schedule_run", { id })}>Run now</Action>
        {status !== "finished" && (
          <Action run={() => call(status === "paused" ? "schedule_resume" : "schedule_pause", { id })}>
            {status === "paused" ? "Resume" : "Pause"}
          </Action>
        )}
        <FormButton
          button={{ children: "Edit" }}
          title="Edit this schedule"
          submit="Save"
          onSubmit={(values) => call("schedule_update", { id, ...scheduleIn(values), to: values.given("to") ?? null })}
        >
          <ScheduleFields teams={[team]} current={schedule} />
        </FormButton>
        <FormButton
          button={{ look: "danger", children: "Delete" }}
          title="Delete this schedule"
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
  const save = (values: Values) => call("schedule_create", { project_id: values.text("team"), ...scheduleIn(values) });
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
        {(schedule) => <Schedule key={schedule.id} {...schedule} />}
      </Paged>
    </Page>
  );
}
