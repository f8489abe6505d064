import { expect } from "vitest";
import { test } from "../../support/places.ts";
import { pause } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

test("a host that is told to stop lets its turn finish, starts no other, and says that it is not ready", async () => {
  const thinking = pause();
  const world = await startWorld({ env: { TROUPE_DRAIN_TIMEOUT: "1h" }, script: { ann: [thinking], bob: ["Later."] } });
  await world.post("Go", { to: "ann" });
  await thinking.reached;

  const stopping = world.stop();
  expect((await fetch(`${world.url}/healthz`)).status).toBe(503);
  await world.post("You too", { to: "bob" });
  thinking.release("Finished.");
  await stopping;
  expect(world.model.requestsOf("bob")).toEqual([]);

  await world.restart();
  await world.message("Later.");
  expect((await world.turns("ann")).map((turn) => turn.status)).toEqual(["completed"]);
});
