import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Starts a graph, and returns the ways to follow it. */
export async function runGraph(world, tasks, name = "Orders") {
  const { id: graph_id } = await world.call("graph_create", { name, tasks });
  return follow(world, await world.call("graph_start", { graph_id }));
}

export function follow(world, { id: graph_id, branch }) {
  const get = () => world.call("graph_get", { graph_id });
  const node = async (key) => (await get()).tasks.find((task) => task.key === key);
  const nodeWhere = (key, isSo) =>
    world
      .until(async () => [await node(key)].find(isSo))
      .catch(async (error) => {
        throw new Error(
          `${JSON.stringify(await world.call("graph_evidence", { graph_id }), null, 1)}\n${error.message}`,
        );
      });
  return {
    graph_id,
    branch,
    get,
    node,
    nodeWhere,
    /** The node's nth attempt or review, counting from 1, once it is at this stage. */
    attempt: async (key, nth = 1, stage = "working") =>
      (await nodeWhere(key, (it) => it.attempts[nth - 1]?.status === stage)).attempts[nth - 1],
    reaches: (status) => world.until(async () => [await get()].find((graph) => graph.status === status)),
    resolve: async (key, resolution, more) =>
      world.call("task_resolve", { task_id: (await node(key)).id, resolution, ...more }),
    evidence: async (key) => (await world.call("graph_evidence", { graph_id, task_id: (await node(key)).id })).items,
  };
}

/** What an external member does with an attempt. */
export function handIn(member, { worktree }, files, more) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(worktree, name), text);
  return member("task_submit", { summary: "Done.", ...more });
}
