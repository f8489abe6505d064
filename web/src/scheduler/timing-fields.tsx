import { useContext } from "react";
import { useRead } from "../api/queries.ts";
import { Input, Select } from "../ui/fields.tsx";
import { FormContext, useField, type Values } from "../ui/form-state.ts";
import { capitalised } from "../ui/host-words.ts";
import { QUOTED } from "../ui/verdict.tsx";
import { DEFAULT_TIMING, repeats, type Timing, UNITS, WEEKDAYS, whenInWords, whenOf } from "./timing.ts";

export const inZone = (timeZone: string) => (time: string) =>
  new Date(time).toLocaleString(undefined, {
    timeZone,
    weekday: "short",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

const TIMING_FIELDS = Object.keys(DEFAULT_TIMING);

/** A field that the chosen kind of repeat does not show is empty, and is not used. */
const timingFrom = (read: (name: string) => string): Timing => ({
  ...DEFAULT_TIMING,
  ...Object.fromEntries(TIMING_FIELDS.map((name) => [name, read(name)])),
});

export const whenIn = ({ text }: Values) => whenOf(timingFrom(text));

export const isTimingEdited = ({ isEdited }: Values) => TIMING_FIELDS.some(isEdited);

function Preview() {
  const values = useContext(FormContext)?.values ?? {};
  const { timezone = "UTC" } = values;
  const timing = timingFrom((name) => values[name] ?? "");
  const when = whenOf(timing);
  const isBlank = timing.repeat === "once" && !timing.moment;
  const { data, error } = useRead("schedule_preview", { when, timezone }, { enabled: !isBlank });
  const problem =
    error &&
    capitalised(
      error.message.replace(/^when: /, "").replace(/^"at:.*" has no time left to fire/, "that time has passed"),
    );
  return (
    <div role="status" aria-label="Preview" className={`${QUOTED} min-h-18 !gap-0`}>
      {problem ? (
        <p className="text-bad">{problem}</p>
      ) : isBlank ? (
        <p className="text-muted">Choose a date and time.</p>
      ) : (
        <p className="font-medium">{whenInWords(when)}</p>
      )}
      {data && <p className="text-muted">Next: {data.upcoming.map(inZone(timezone)).join(" · ")}</p>}
    </div>
  );
}

export function TimingFields() {
  const [repeat] = useField("repeat");
  return (
    <>
      <div className="grid grid-cols-2 gap-4">
        <Select label="Repeats" name="repeat" choices={repeats} />
        {repeat === "weekly" && (
          <Select label="Day" name="weekday" choices={WEEKDAYS.map((day, index) => [String(index), day])} />
        )}
        {repeat === "monthly" && <Input label="Day of the month" name="day" type="number" min={1} max={31} required />}
        {["weekly", "weekdays", "daily", "monthly"].includes(repeat) && (
          <Input label="Time" name="time" type="time" required />
        )}
        {repeat === "interval" && (
          <>
            <Input label="Every" name="count" type="number" min={1} required />
            <Select
              label="Unit"
              name="unit"
              choices={Object.entries(UNITS).map(([unit, noun]) => [unit, `${capitalised(noun)}s`])}
            />
          </>
        )}
        {repeat === "once" && <Input label="Date and time" name="moment" type="datetime-local" required />}
        {repeat === "custom" && (
          <Input label="Cron expression" name="expression" required hint="Minute, hour, day, month, weekday." />
        )}
        <Select
          label="Time zone"
          name="timezone"
          choices={[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])]}
        />
      </div>
      <Preview />
    </>
  );
}
