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

test("legacy records are reviewed all or none, and a review can be taken back", async () => {
  const workspace = folder({
    ".squad/decisions.md": "# Decisions\n\n### 2026-01-02: Page by cursor\nOffsets skip rows.\n",
    ".squad/agents/lyra/history.md": "## Learnings\n- Dates drift\n",
  });
  const world = await startWorld({ team: { workspace } });
  await world.call("squad_import");
  const legacy = async () => [
    ...(await world.call("decision_list", { trust_state: "legacy" })).items,
    ...(await world.call("memory_list", { trust_state: "legacy" })).items,
  ];
  const [decision, memory] = await legacy();
  const review = (verdict, ...records) => world.call("legacy_review", { verdict, records });
  const boundary = { id: decision.id, type: "scope" };
  expect(await refusal(review("approve", boundary, { id: memory.id, expected_revision: 9 }))).toMatchObject({
    code: "conflict",
  });
  expect(await legacy()).toHaveLength(2);
  expect((await review("approve", boundary, { id: memory.id })).records).toMatchObject([
    { isInPrompts: true },
    { isInPrompts: false },
  ]);
  expect(await legacy()).toEqual([]);
  await review("reopen", { id: decision.id, type: "technical" }, { id: memory.id });
  expect(await legacy()).toMatchObject([{ type: "technical", approvedBy: null }, { approvedBy: null }]);
});
