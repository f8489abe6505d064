import fc from "fast-check";
import { expect, test } from "vitest";
import { taskActions, taskStatuses } from "../../../src/core/vocabulary.ts";
import { whyActionRefused } from "../../../src/domain/tasks/board/action-rules.ts";
import { prerequisitesIn } from "../../../src/domain/tasks/graphs/plan.ts";

test("a plan is refused exactly when a task can reach itself", () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat(6), { maxLength: 2 }), { minLength: 1, maxLength: 7 }), (lists) => {
      const edges = lists.map((list) => list.filter((to) => to < lists.length));
      const loops = (from) => {
        const reached = new Set(edges[from]);
        for (const node of reached) for (const next of edges[node]) reached.add(next);
        return reached.has(from);
      };
      const check = () =>
        prerequisitesIn(edges.map((after, index) => ({ key: `k${index}`, after: after.map((to) => `K${to}`) })));
      if (edges.some((_, index) => loops(index))) expect(check).toThrow("make a cycle");
      else expect(check()).toEqual(edges.map((after) => [...new Set(after)]));
    }),
    { numRuns: 500 },
  );
});

test("a chain as long as the limit does not overflow the stack", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => ({
    key: `k${index}`,
    after: [`k${(index + 1) % 20_000}`],
  }));
  expect(() => prerequisitesIn(chain)).toThrow("k0 after k1 after");
});

test("a bystander can only claim a free, ready task, and nobody completes a graph's node", () => {
  const task = fc.record({
    status: fc.constantFrom(...taskStatuses),
    owner: fc.constantFrom(null, "ann"),
    creator: fc.constant("bob"),
    waiting: fc.nat(1),
    graph_id: fc.constantFrom(null, "graph"),
  });
  fc.assert(
    fc.property(task, fc.constantFrom(...taskActions), (given, action) => {
      const isFree = given.status === "pending" && !given.owner && !given.waiting && !given.graph_id;
      expect(!whyActionRefused(action, given, { name: "cy", isLead: false })).toBe(action === "claim" && isFree);
      expect(
        whyActionRefused("complete", { ...given, graph_id: "graph" }, { name: "operator", isLead: true }),
      ).toBeDefined();
    }),
    { numRuns: 1000 },
  );
});
