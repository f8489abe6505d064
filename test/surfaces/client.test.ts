import { createClient, Refusal } from "troupe";
import { expect } from "vitest";
import { OWNER_TOKEN, TEAM } from "../support/api.ts";
import { test } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

test("the exported client calls operations, throws refusals, and follows events", async () => {
  const troupe = createClient({ url: (await startWorld()).url, token: OWNER_TOKEN });

  const { id } = await troupe.call("team_post", { project_id: TEAM, text: "Hello" });
  const refused = await troupe.call("team_post", { project_id: "nope", text: "Hello" }).catch((error) => error);

  expect([refused instanceof Refusal, refused.code]).toEqual([true, "not-found"]);
  expect((await troupe.call("team_list")).items).toMatchObject([{ name: TEAM }]);
  const types = [];
  for await (const { type, data } of troupe.events({ after: 0 })) if (types.push(type) && data.id === id) break;
  expect(types).toEqual(["team.created", "message.posted"]);
});
