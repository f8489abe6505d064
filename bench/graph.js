// What it costs to schedule a node, from the graph's creation to its end, in a graph of 10,000 and in one of 1,000.
// Eight external members hand in each task at once. No node changes files, so no git or check is timed.
import { teamTransaction } from "#built/domain/kernel/context.js";
import { reconcileTeam } from "#built/domain/workflows/reconcile-team.js";
import { runAttemptStep } from "#built/runtime/attempts/step-runner.js";
import { freshStore } from "./support/host.js";
import { verdict } from "./support/measure.js";

const shapes = {
  wide: () => [],
  chain: (index) => [index - 1],
  layers: (index) => [index - 50, index - 51],
};

async function costOfNode(size, prerequisites) {
  const { services, call, close } = await freshStore(process.argv[2]);
  const { id: project_id } = await call("team_create", { name: "bench" });
  for (let index = 0; index < 8; index++)
    await call("team_member_add", { project_id, name: `m${index}`, backend: "external" });
  const tasks = Array.from({ length: size }, (_, index) => ({
    key: `k${index}`,
    subject: `Task ${index}`,
    after: prerequisites(index)
      .filter((before) => before >= 0)
      .map((before) => `k${before}`),
  }));

  const start = performance.now();
  const { id: graph_id } = await call("graph_create", { project_id, name: "bench", tasks });
  await call("graph_start", { graph_id });
  for (let busy = true; busy; ) {
    const { dueSteps } = await teamTransaction(services, project_id, reconcileTeam);
    for (const step of dueSteps)
      await runAttemptStep({ ...services, log: console }, step, new AbortController().signal);
    const working = await services.store.db
      .selectFrom("attempts")
      .select("member")
      .where("team_id", "=", project_id)
      .where("ended_at", "is", null)
      .where("stage", "=", "working")
      .execute();
    for (const { member: name } of working)
      await call("task_submit", { summary: "Done." }, { role: "member", teamId: project_id, name });
    busy = dueSteps.length + working.length > 0;
  }
  const cost = (performance.now() - start) / size;
  const { status, counts } = await call("graph_get", { graph_id });
  await close();
  if (status !== "completed" || counts.completed !== size)
    throw new Error(`The graph is ${status}: ${JSON.stringify(counts)}`);
  return cost;
}

await costOfNode(300, shapes.layers);
for (const [name, shape] of Object.entries(shapes)) {
  const [small, large] = [await costOfNode(1000, shape), await costOfNode(10_000, shape)];
  verdict(`${name}, ${large.toFixed(2)} ms a node at 10,000 over ${small.toFixed(2)} at 1,000`, large / small, {
    atMost: 2,
  });
}
