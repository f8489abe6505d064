import { Failure } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Input, Select } from "../ui/fields.tsx";
import { useField } from "../ui/form-state.ts";
import { capitalised } from "../ui/host-words.ts";
import { QUOTED } from "../ui/verdict.tsx";
import { repeats, type Timing, UNITS, WEEKDAYS, whenInWords, whenOf } from "./timing.ts";

export const inZone = (timeZone: string) => (time: string) =>
  new Date(time).toLocaleString(undefined, {
    timeZone,
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

/** The timing is one field of its form, as JSON, since its parts mean nothing apart. */
export const timingField = (timing: Timing) => JSON.stringify(timing);

export const whenIn = (field: string) => whenOf(JSON.parse(field));

export const timingProblem = ({ repeat }: Timing) =>
  ({ once: "That time has passed.", custom: "That is not a cron expression. It has five parts, as in 0 9 * * 1." })[
    repeat
  ] ?? "That interval is too long.";

function Preview({ timing }: { timing: Timing }) {
  const [timezone] = useField("timezone");
  const when = whenOf(timing);
  const isBlank = /NaN|undefined|^(at|cron):$|^every:\D| {2}/.test(when);
  const { data, error } = useRead("schedule_preview", { when, timezone }, { enabled: !isBlank });
  return (
    <div role="status" aria-label="Preview" className={`${QUOTED} min-h-18 !gap-0`}>
      {isBlank ? (
        <p className="text-muted">Fill in when it is to run.</p>
      ) : error ? (
        <p className="text-bad">{timingProblem(timing)}</p>
      ) : (
        <p className="font-medium">{whenInWords(when)}</p>
      )}
      {data && <p className="text-muted">Next: {data.upcoming.map(inZone(timezone)).join(" · ")}</p>}
    </div>
  );
}

export function TimingFields() {
  const [json, setJson] = useField("timing", "When");
  const timing: Timing = JSON.parse(json);
  const { repeat } = timing;
  const chosen = (part: keyof Timing) => ({
    value: timing[part],
    onChoose: (value: string) => setJson(timingField({ ...timing, [part]: value })),
  });
  const typed = (part: keyof Timing) => ({
    required: true,
    value: timing[part],
    onChange: ({ target }: { target: { value: string } }) => chosen(part).onChoose(target.value),
  });
  return (
    <>
      <input type="hidden" name="timing" value={json} />
      <div className="grid grid-cols-2 gap-4">
        <Select label="Repeats" choices={repeats} {...chosen("repeat")} />
        {repeat === "weekly" && (
          <Select label="Day" choices={WEEKDAYS.map((day, index) => [String(index), day])} {...chosen("weekday")} />
        )}
        {repeat === "monthly" && <Input label="Day of the month" type="number" min={1} max={31} {...typed("day")} />}
        {["weekly", "weekdays", "daily", "monthly"].includes(repeat) && (
          <Input label="Time" type="time" {...typed("time")} />
        )}
        {repeat === "interval" && (
          <>
            <Input label="Every" name="when" type="number" min={1} {...typed("count")} />
            <Select
              label="Unit"
              choices={Object.entries(UNITS).map(([unit, noun]) => [unit, `${capitalised(noun)}s`])}
              {...chosen("unit")}
            />
          </>
        )}
        {repeat === "once" && (
          <Input
            label="Date and time"
            name="when"
            type="datetime-local"
            className="max-sm:col-span-2"
            {...typed("moment")}
          />
        )}
        {repeat === "custom" && (
          <Input
            label="Cron expression"
            name="when"
            hint="Minute, hour, day, month, weekday."
            {...typed("expression")}
          />
        )}
        <Select
          label="Time zone"
          name="timezone"
          choices={[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])]}
        />
      </div>
      <Preview timing={timing} />
    </>
  );
}

/** The host's reason quotes the schedule as it is stored. */
export const rewordingTiming = (field: string) => (error: Error) =>
  Promise.reject(
    error.message.startsWith("when:") ? new Failure("invalid", `when: ${timingProblem(JSON.parse(field))}`) : error,
  );
