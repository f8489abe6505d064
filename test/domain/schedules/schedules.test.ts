import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

test("a schedule fires once at its time, once after downtime, and not again when the clock is set back", async () => {
  const world = await startWorld();
  await world.seat("ann");
  const { id, upcoming } = await world.call("schedule_create", {
    when: "cron:0 10 * * *",
    timezone: "UTC",
    text: "Stand up",
    topic: "daily",
    to: "ANN",
  });
  expect(upcoming).toEqual(["15", "16", "17"].map((day) => `2030-01-${day}T10:00:00.000Z`));
  world.clock.advance("1h");
  expect(await world.message("Stand up")).toMatchObject({ from: "operator", to: "ann", topic: "daily" });
  world.clock.advance("-30m");
  await world.restart();
  world.clock.advance("45m");
  await world.stop();
  world.clock.advance("5d");
  await world.restart();
  await world.until(async () => (await world.call("schedule_list")).items[0].nextRunAt === "2030-01-21T10:00:00.000Z");
  expect(await world.feed()).toHaveLength(2);

  await world.call("schedule_pause", { id });
  world.clock.advance("2d");
  expect(await world.call("schedule_run", { id })).toMatchObject({ status: "paused" });
  expect(await world.call("schedule_resume", { id })).toMatchObject({ nextRunAt: "2030-01-23T10:00:00.000Z" });
  expect(await world.feed()).toHaveLength(3);

  await world.call("team_member_retire", { member_name: "ann" });
  world.clock.advance("1d");
  expect((await world.approval("stalled")).summary).toContain("has left the team");
  await world.call("schedule_delete", { id });
  expect([(await world.call("schedule_list")).items, await world.approvals()]).toEqual([[], []]);
});

test("a schedule that could never fire is refused", async () => {
  const { call } = await startWorld();
  for (const bad of [
    { when: "cron:0 0 30 2 *" },
    { when: "at:2020-01-01T00:00Z" },
    { when: "every:1h", timezone: "Mars/Base" },
  ]) {
    expect((await refusal(call("schedule_create", { text: "Go", ...bad }))).code).toBe("invalid");
  }
});
