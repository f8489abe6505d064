import fc from "fast-check";
import { expect, test } from "vitest";
import { nextFiring } from "../../../src/domain/schedules/timetable.ts";

const next = (timing, after, timezone = "America/New_York") =>
  nextFiring({ timing, timezone, created_at: 0 }, Date.parse(after));
const iso = (time) => new Date(time).toISOString().slice(0, 16);

test("a daily firing comes once on the days that the clocks change", () => {
  expect(iso(next("cron:30 2 * * *", "2030-03-10T00:00Z"))).toBe("2030-03-10T07:00");
  const first = next("cron:30 1 * * *", "2030-11-03T00:00Z");
  for (const minutes of [0, 1, 45, 59])
    expect(iso(next("cron:30 1 * * *", new Date(first + minutes * 60_000).toISOString()))).toBe("2030-11-04T06:30");
});

test("the next firing is always later than the time asked about", () => {
  const timings = fc.constantFrom("cron:*/10 * * * *", "cron:0 * * * *", "cron:30 2 * * *", "every:7m");
  const changes = fc.constantFrom(
    ["America/New_York", "2030-11-03T04:00Z"],
    ["Europe/Paris", "2030-10-26T23:00Z"],
    ["Europe/Paris", "2030-03-30T23:00Z"],
  );
  fc.assert(
    fc.property(timings, changes, fc.nat(4 * 3600), (timing, [timezone, start], seconds) => {
      const after = Date.parse(start) + seconds * 1000;
      expect(nextFiring({ timing, timezone, created_at: 0 }, after)).toBeGreaterThan(after);
    }),
  );
});

test("a one-off time is read in its zone unless it has an offset, and a bad timing is refused", () => {
  expect(iso(next("at:2030-07-01 09:00", "2030-01-01"))).toBe("2030-07-01T13:00");
  expect(iso(next("AT:2030-07-01T09:00+02:00", "2030-01-01"))).toBe("2030-07-01T07:00");
  for (const timing of [
    "cron:61 * * * *",
    "cron:* *",
    "cron:",
    "every:0",
    "every:soon",
    "at:01/02/2030",
    "at:2030-02-30T09:00",
    "daily",
  ])
    expect(() => next(timing, "2030-01-01")).toThrow(/^when: /);
});

test("as the clocks go back, each named time of day fires once, and an hourly schedule misses no hour", () => {
  const nights = fc.constantFrom(
    ["America/New_York", "2030-11-02T16:00Z"],
    ["Europe/Paris", "2030-10-26T10:00Z"],
    ["Australia/Lord_Howe", "2030-04-06T01:00Z"],
  );
  const hoursOfDay = fc.uniqueArray(fc.constantFrom(0, 1, 2, 3, 13), { minLength: 1 });
  const firings = (timing, timezone, start, count) => {
    const times = [Date.parse(start)];
    while (times.length <= count) times.push(nextFiring({ timing, timezone, created_at: 0 }, times.at(-1)));
    return times.slice(1);
  };
  fc.assert(
    fc.property(nights, hoursOfDay, fc.constantFrom(0, 30, 45), ([timeZone, noon], hours, minute) => {
      const times = firings(`cron:${minute} ${hours} * * *`, timeZone, noon, hours.length);
      const hourOf = (time) => Number(new Date(time).toLocaleString("en-GB", { timeZone, hour: "numeric" }));
      expect(times.map(hourOf).sort()).toEqual(hours.toSorted());
    }),
  );
  expect(firings("cron:0 * * * *", "America/New_York", "2030-11-03T04:00Z", 3).map(iso)).toEqual([
    "2030-11-03T05:00",
    "2030-11-03T06:00",
    "2030-11-03T07:00",
  ]);
});
