import { expect, onTestFinished } from "vitest";
import { apiClient, refusal } from "../support/api.ts";
import { cli, mortalHost } from "../support/built.ts";
import { folder, test } from "../support/places.ts";
import { startPostgres } from "../support/postgres.js";
import { pause, use } from "../support/scripted-model.ts";
import { startWorld } from "../support/world.ts";

async function survivorOf({ env }) {
  const api = apiClient();
  await api.attach((await cli({ ...env, TROUPE_HOME: folder() }).serve()).url);
  return api;
}

test("with the default lease, a killed host's turn is taken over", async () => {
  const never = pause();
  const first = await mortalHost({ ann: [never, "Taken over."] });
  await first.post("Go");
  await never.reached;
  const second = await survivorOf(first);

  await first.kill();

  await second.message("Taken over.");
  expect((await second.turns("ann")).map((turn) => turn.status)).toEqual(["cut-off", "completed"]);
  expect((await second.call("host_list")).items).toHaveLength(1);
});

test("a host that was frozen cannot write for the turn that it lost, and then works again", async () => {
  const stale = pause();
  const first = await mortalHost({ ann: [stale, "Fresh.", "Back again."] }, {}, () => ({ TROUPE_LEASE: "3s" }));
  await first.post("Go");
  const request = await stale.reached;
  const second = await survivorOf(first);

  process.kill(first.pid(), "SIGSTOP");
  stale.release({ text: "Stale.", ...use("message_teammate", { text: "Stale." }) });
  await second.message("Fresh.").finally(() => process.kill(first.pid(), "SIGCONT"));
  await request.closed;
  await expect.poll(async () => (await second.call("host_list")).items, { timeout: 20_000 }).toHaveLength(2);
  await second.post("Again");
  await first.message("Back again.");

  expect((await second.feed()).map(({ text }) => text)).toEqual(["Go", "Fresh.", "Again", "Back again."]);
  expect((await second.turn("ann")).steps.map(({ kind }) => kind)).toEqual(["prompt"]);
});

test("a restart of the database is ridden out, with a waiting ask and an event stream", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.remove);
  const world = await startWorld({
    env: { TROUPE_DATABASE_URL: `${postgres.url}/postgres`, TROUPE_LOG: "silent" },
    script: { ann: [use("ask_teammate", { to: "pat", question: "Still there?" }), "Good.", "And again."] },
  });
  const pat = await world.seat("pat");
  await world.post("Go", { to: "ann" });
  const question = await world.message("Still there?");
  await world.until(() => world.events.some(({ data }) => data.id === question.id));

  await postgres.stop();
  expect(await refusal(world.post("Lost"))).toMatchObject({
    status: 503,
    code: "unavailable",
    message: expect.stringContaining("PostgreSQL is unavailable"),
  });
  expect((await fetch(`${world.url}/healthz`)).status).toBe(503);
  await postgres.start();

  await pat("answer_teammate", { question_id: question.id, text: "Yes" });
  await world.message("Good.");
  await world.post("More", { to: "ann" });
  await world.message("And again.");
  expect((await world.turns("ann")).map((turn) => turn.status)).toEqual(["completed", "completed"]);
});
