// A schedule's `when`, as the fields that people fill in, and in words. Cron is only for what those cannot say.

import { plural } from "../../../src/core/text.ts";

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export const UNITS = { m: "minute", h: "hour", d: "day" };

export const repeats = [
  ["weekly", "Every week"],
  ["weekdays", "Every weekday"],
  ["daily", "Every day"],
  ["monthly", "Every month"],
  ["interval", "At an interval"],
  ["once", "Never"],
  ["custom", "By an expression"],
] as const;

export interface Timing {
  repeat: string;
  time: string;
  weekday: string;
  day: string;
  count: string;
  unit: string;
  moment: string;
  expression: string;
}

export const DEFAULT_TIMING: Timing = {
  repeat: "weekly",
  time: "09:00",
  weekday: "1",
  day: "1",
  count: "4",
  unit: "h",
  moment: "",
  expression: "0 9 * * 1",
};

export function whenOf({ repeat, time, weekday, day, count, unit, moment, expression }: Timing): string {
  if (repeat === "interval") return `every:${count}${unit}`;
  if (repeat === "once") return `at:${moment}`;
  if (repeat === "custom") return /^(cron|every|at):/i.test(expression) ? expression : `cron:${expression}`;
  const [hour, minute] = time.split(":").map(Number);
  const days = { weekly: `* * ${weekday}`, weekdays: "* * 1-5", monthly: `${day} * *` }[repeat] ?? "* * *";
  return `cron:${minute} ${hour} ${days}`;
}

function recognise(when: string): Partial<Timing> | undefined {
  const [, count, unit] = /^every:\s*([1-9]\d*)([mhd])$/.exec(when) ?? [];
  if (count && unit) return { repeat: "interval", count, unit };
  const [, moment] = /^at:\s*(\d{4}-\d\d-\d\dT\d\d:\d\d)$/.exec(when) ?? [];
  if (moment) return { repeat: "once", moment };
  const [, minute, hour, day = "", weekday = ""] =
    /^cron:\s*(\d\d?) (\d\d?) (\*|[1-9]\d?) \* (\*|[0-6]|1-5)$/.exec(when) ?? [];
  if (!minute || !hour || (day !== "*" && weekday !== "*")) return undefined;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (day !== "*") return { repeat: "monthly", time, day };
  if (weekday === "*") return { repeat: "daily", time };
  return weekday === "1-5" ? { repeat: "weekdays", time } : { repeat: "weekly", time, weekday };
}

export const timingOf = (when: string): Timing => ({
  ...DEFAULT_TIMING,
  ...(recognise(when) ?? { repeat: "custom", expression: when.replace(/^cron:\s*/i, "") }),
});

export function whenInWords(when: string): string {
  const { repeat, time, weekday, day, count, unit } = timingOf(when);
  const [, seconds] = /^every:\s*(\d+)s?$/i.exec(when) ?? [];
  const words: Record<string, string> = {
    weekly: `Every ${WEEKDAYS[Number(weekday)]} at ${time}`,
    weekdays: `Every weekday at ${time}`,
    daily: `Every day at ${time}`,
    monthly: `On day ${day} of every month, at ${time}`,
    interval: `Every ${plural(Number(count), Object(UNITS)[unit])}`,
  };
  if (/^at:/i.test(when)) return "Once";
  return seconds
    ? `Every ${plural(Number(seconds), "second")}`
    : (words[repeat] ?? when.replace(/^every:/i, "Every ").replace(/^cron:/i, "By the expression "));
}
