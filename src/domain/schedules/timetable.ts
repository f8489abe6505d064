import { Cron } from "croner";
import { z } from "zod";
import { MINUTE, SECOND } from "../../core/clock.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { clip } from "../../core/text.ts";
import type { Row } from "../../store/tables.ts";

const FORMS = 'such as "cron:0 9 * * 1", "every:15m" or "at:2030-01-31T09:00"';
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/i;

export const timezone = field.line.refine((timeZone) => {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}, "must be a zone's name, such as Europe/Paris or UTC");

export const localTimezone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export type Timing = Pick<Row<"schedules">, "timing" | "timezone" | "created_at">;

const bad = (problem: string) => new Refusal("invalid", `when: ${problem}.`);

function calendar(pattern: string, timezone: string): Cron {
  try {
    return new Cron(pattern, { timezone });
  } catch (error) {
    throw bad(clip(messageOf(error).replace(/^Cron\w+: |\.$/g, ""), 200));
  }
}

/** Whether the zone's clocks have shown this time once already, before they were put back. */
function isRepeat(time: number, timeZone: string): boolean {
  const { format } = new Intl.DateTimeFormat("en", { timeZone, dateStyle: "short", timeStyle: "medium" });
  return [30, 60, 120].some((minutes) => format(time - minutes * MINUTE) === format(time));
}

/** With seconds, an expression has its hours in the third field. */
function firesEveryHour(pattern: string): boolean {
  const fields = pattern.trim().split(/\s+/);
  return /^(@hourly|\*|\*\/1|0-23)$/i.test(fields[fields.length > 5 ? 2 : 1] ?? pattern);
}

/** In the hour that the clocks repeat, a named time of day fires once. What fires every hour goes on through it. */
function nextOn(pattern: string, timezone: string, after: number): number | null {
  const cron = calendar(pattern, timezone);
  for (let from = after; ; ) {
    const next = cron.nextRun(new Date(from))?.getTime() ?? null;
    if (next === null || (next > after && (firesEveryHour(pattern) || !isRepeat(next, timezone)))) return next;
    // In that hour the library can also name a time that has passed.
    from = next > from ? next : from + 15 * MINUTE;
  }
}

/** The first firing after a time, or null if there is none. Times that were missed are not made up for. */
export function nextFiring({ timing, timezone, created_at }: Timing, after: number): number | null {
  const [, form = "", value = ""] = /^(\w+):\s*(.*)$/.exec(timing) ?? [];
  switch (form.toLowerCase()) {
    case "cron":
      if (value.includes(":")) throw bad("a cron expression has five fields, as in cron:0 9 * * 1");
      return nextOn(value, timezone, after);
    case "every": {
      const { data: interval = 0 } = field.duration.safeParse(value);
      if (interval < SECOND) throw bad('an interval is from a second to a year, as in "every:15m"');
      return created_at + (Math.floor(Math.max(after - created_at, 0) / interval) + 1) * interval;
    }
    case "at": {
      const [, day, minute, second = ":00", offset] = ISO_TIME.exec(value) ?? [];
      const local = `${day}T${minute}${second}`;
      if (!z.iso.datetime({ local: true }).safeParse(local).success)
        throw bad('a time is written as in "at:2030-01-31T09:00", with or without an offset');
      const time = offset
        ? Date.parse(local + offset.toUpperCase())
        : (calendar(local, timezone).getOnce()?.getTime() ?? 0);
      return time > after ? time : null;
    }
    default:
      throw bad(`must be ${FORMS}`);
  }
}
