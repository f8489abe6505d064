import { git, repository, write } from "./places.ts";
import { startWorld } from "./world.ts";

export const change = (key, assignee, more) => ({ key, subject: `Do ${key}`, assignee, mutates: true, ...more });

/** A team on a repository, with the external members ann and bob. `team.workspace` takes the place of `files`. */
export async function workshop(team = {}, files = { "shared.txt": "start\n" }, env = {}) {
  const { workspace = repository(files) } = team;
  const world = await startWorld({ env, team: { workspace, auto_review: false, ...team } });
  return Object.assign(world, {
    workspace,
    ann: await world.seat("ann"),
    bob: await world.seat("bob"),
    filesOn: (branch) => git(workspace, "ls-tree", "-r", "--full-tree", "--name-only", branch).split("\n"),
    land: (graph, more) => world.call("graph_land", { graph_id: graph.graph_id, ...more }),
    /** Runs a graph of one task, in which ann writes these files, to its end. */
    async finished(changes, more) {
      const graph = await runGraph(world, [change("a", "ann", more)]);
      await handIn(this.ann, await graph.attempt("a"), changes);
      await graph.reaches("completed");
      return graph;
    },
  });
}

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
      .until(async () => [await node(key)].filter(Boolean).find(isSo))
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
  write(worktree, files);
  return member("task_submit", { summary: "Done.", ...more });
}
