import { expect } from "vitest";
import { refusal } from "../../support/api.ts";
import { folder, test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

test("an imported decision binds members only once it is approved as a boundary", async () => {
  const workspace = folder({
    ".squad/decisions.md": "# Decisions\n\n### 2026-01-02: Page by cursor\nOffsets skip rows.\n",
  });
  const world = await startWorld({ team: { workspace }, script: { ann: ["", ""] } });
  await world.call("squad_import");
  const [{ id: decision_id, revision }] = (await world.call("decision_list")).items;
  await world.post("One");
  await world.turn("ann");

  const approve = (more) => world.call("decision_approve", { decision_id, type: "architectural", ...more });
  expect((await refusal(approve({ expected_revision: revision + 1 }))).code).toBe("conflict");
  expect(await approve({ expected_revision: revision })).toMatchObject({
    trustState: "approved",
    revision: revision + 1,
  });
  expect((await approve()).revision).toBe(revision + 1);
  await world.post("Two");
  await world.turn("ann", 2);
  expect(world.model.requests.map(({ system }) => system.includes("Offsets skip rows."))).toEqual([false, true]);
});
