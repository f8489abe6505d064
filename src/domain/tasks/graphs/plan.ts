import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { groupBy } from "../../../core/lists.ts";
import { clip, listOf, nameKey, quote } from "../../../core/text.ts";
import type { NodeSpec } from "../../../store/tables/tasks.ts";

// A graph as somebody writes it, and the checks that need no database.

const key = z.union([z.string(), z.number().transform(String)]).pipe(field.name);

export const plannedNode = z.strictObject({
  key,
  subject: field.line,
  description: z.string().optional(),
  assignee: field.optionalLine,
  role: field.optionalLine.describe("With no assignee, only a member in this role takes it."),
  after: z
    .union([z.array(key), field.list])
    .optional()
    .describe("The keys of its prerequisites."),
  when: z
    .strictObject({ task: key, outcome: field.line })
    .optional()
    .describe("Run only if that task was submitted with that outcome."),
  contract_id: field.optionalLine.describe("Start only once this contract is agreed."),
  mutates: z.boolean().optional().describe("It changes files, in a worktree of its own."),
  check: field.text.optional().describe("Default: the team's, if it mutates."),
  reviewer: field.optionalLine,
  max_attempts: z.number().int().min(1).max(20).optional().describe("Default 3."),
});
export type PlannedNode = z.output<typeof plannedNode> & Pick<NodeSpec, "revises" | "merges">;

/** In the form of a schema's errors, so that the CLI can find the line. */
export const badNode = (index: number, path: string, problem: string) =>
  new Refusal("invalid", `tasks.${index}.${path}: ${problem}`);

/** The positions of each node's prerequisites. A node that branches on another comes after it. */
export function prerequisitesIn(nodes: Pick<PlannedNode, "key" | "after" | "when">[]): number[][] {
  const positions = new Map<string, number>();
  for (const [index, node] of nodes.entries()) {
    if (positions.has(nameKey(node.key))) throw badNode(index, "key", `${quote(node.key)} is used twice.`);
    positions.set(nameKey(node.key), index);
  }
  const prerequisites = nodes.map(({ after = [], when }, index) => {
    const find = (name: string, path: string) => {
      const position = positions.get(nameKey(name));
      if (position !== undefined) return position;
      throw badNode(
        index,
        path,
        `no task has the key ${quote(name)}. Keys: ${clip(listOf(nodes.map((node) => node.key)), 300)}.`,
      );
    };
    return [...new Set([...after.map((name) => find(name, "after")), ...(when ? [find(when.task, "when")] : [])])];
  });
  const cycle = cycleIn(prerequisites);
  if (!cycle) return prerequisites;
  const names = [...cycle, ...cycle.slice(0, 1)].map((position) => nodes[position]?.key);
  throw badNode(cycle[0] ?? 0, "after", `these make a cycle: ${clip(names.join(" after "), 300)}.`);
}

/** Takes away whatever could run. Each node that is left waits for another that is left, so any walk among them loops. */
function cycleIn(prerequisites: number[][]): number[] | undefined {
  const waiting = prerequisites.map((before) => new Set(before));
  const dependents = groupBy(
    prerequisites.flatMap((before, node) => before.map((blocker) => ({ node, blocker }))),
    (edge) => edge.blocker,
  );
  const free = [...waiting.keys()].filter((node) => waiting[node]?.size === 0);
  for (const done of free) {
    for (const { node } of dependents.get(done) ?? []) {
      if (waiting[node]?.delete(done) && waiting[node].size === 0) free.push(node);
    }
  }
  let at = waiting.findIndex(({ size }) => size > 0);
  if (at < 0) return undefined;
  const walk = new Set<number>();
  for (; !walk.has(at); [at = 0] = waiting[at] ?? []) walk.add(at);
  return [...walk].slice([...walk].indexOf(at));
}
