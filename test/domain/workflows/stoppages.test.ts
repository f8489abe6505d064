import { expect } from "vitest";
import { test } from "../../support/places.ts";
import { SEED, seeded } from "../../support/random.js";
import { startWorld } from "../../support/world.ts";

/** Things that members and the operator do, most of which can stop something. Any may be refused. */
function movesIn(world, { ann, bob }, pick) {
  const some = async (operation) => pick((await world.call(operation)).items);
  const onGraph = (operation) => async () => world.call(operation, { graph_id: (await some("graph_list"))?.id });
  const dismiss = async () =>
    world.call("approval_decide", { id: (await some("approval_list"))?.id, verdict: "reject" });
  const argue = () => ann("message_teammate", { to: "bob", text: "No", topic: pick(["a", "b"]) });
  const tasks = () => [
    { key: "a", subject: "A", ...pick([{ assignee: "bob" }, { assignee: "bob" }, { role: "pilot" }]) },
  ];
  const draft = () => world.call("graph_create", { name: "Plan", tasks: tasks() });
  return [
    argue,
    argue,
    argue,
    dismiss,
    dismiss,
    draft,
    async () => world.call("graph_start", { graph_id: (await draft()).id }),
    onGraph("graph_pause"),
    onGraph("graph_cancel"),
    () => bob("task_blocked", { reason: "No key." }),
    () => world.call("team_pause", { member_name: pick(["ann", "cy", undefined]) }),
    () => world.call("team_resume", { member_name: pick(["ann", "cy", undefined]) }),
    () => world.call("budget_set", { member_name: pick(["cy", undefined]), tokens: 100 }),
    () => world.post("Go", { to: "cy", topic: "c" }),
    () => world.call("task_create", { subject: "Forgotten", owner: "cy", topic: "c" }),
    async () => world.call("approval_decide", { id: (await some("approval_list"))?.id, verdict: "approve" }),
  ];
}

/** What is stopped, going only by each thing's own state. */
async function stoppedThings(world, { members, topics }) {
  const [graphs, tasks] = [await world.call("graph_list"), await world.call("task_list", { limit: 500 })];
  return [
    ...members
      .filter(({ state }) => state === "paused" || state === "parked")
      .map(({ name, detail }) => [[name, "web-app"], detail]),
    ...topics.filter(({ status }) => status === "escalated").map(({ name, detail }) => [[name], detail]),
    ...graphs.items
      .filter(({ status }) => status === "draft" || status === "paused")
      .map(({ id, detail }) => [[id], detail]),
    ...tasks.items
      .filter(({ status, reason }) => status === "failed" || /can take it/.test(reason))
      .map(({ id }) => [[id]]),
    ...tasks.items
      .filter(({ waitingOn }) => /after a reminder/.test(waitingOn))
      .map(({ owner, waitingOn }) => [[owner], waitingOn]),
  ];
}

const REMEDY =
  /troupe (team resume|graph (start|resume|retry))|post from the operator reopens|Post to \w+|Add such a member/;

/** Does what a stoppage's text says. */
async function follow(world, { kind, name, text }) {
  if (kind === "topic") return world.post("Go on", { topic: name, quiet: true });
  if (kind === "graph") return world.call(`graph_${/troupe graph (\w+)/.exec(text)[1]}`, { graph_id: name });
  if (kind === "task") return world.call("task_resolve", { task_id: name, resolution: "skip" });
  const { heldBy } = await world.call("team_resume", { member_name: kind === "member" ? name : undefined });
  for (const { approvalId: id } of heldBy) if (id) await world.call("approval_decide", { id, verdict: "approve" });
}

const settled = (world) =>
  world.until(async () => {
    const seen = world.events.length;
    await world.call("team_wait", { timeout: 0 });
    const status = await world.call("team_status");
    const things = await stoppedThings(world, status);
    const isMoving =
      (await world.turns("cy")).some(({ endedAt }) => !endedAt) ||
      status.members.some(
        ({ name, state, hasMail }) => name === "cy" && (state === "working" || (state === "idle" && hasMail)),
      );
    return !isMoving && world.events.length === seen && { ...status, things };
  });

test.each([1, 2, 3, 4, 5])(
  "whatever is stopped has an item or says how to start it again, and doing that works (history %i)",
  async (run) => {
    const world = await startWorld({ team: { topic_budget: 2, breaker: 5, auto_review: false }, script: { cy: [] } });
    world.model.always("cy", "");
    const { pick } = seeded(SEED + run).fork();
    const moves = movesIn(world, { ann: await world.seat("ann"), bob: await world.seat("bob") }, pick);
    for (let step = 0; step < 30; step++) {
      await pick(moves)().catch(({ status }) => expect(status).toBeLessThan(500));
      const { stopped, things } = await settled(world);
      for (const [names, ownPage] of things) {
        expect(
          stopped.filter(({ name }) => names.includes(name)),
          `${names[0]} at step ${step}`,
        ).not.toEqual([]);
        if (ownPage !== undefined) expect(ownPage).toMatch(REMEDY);
      }
      for (const { text } of stopped) expect(text).toMatch(REMEDY);
    }

    // A post wakes a member who ignored a reminder, but this one would ignore that too.
    const curable = async () => (await settled(world)).stopped.filter(({ kind }) => kind !== "reminder");
    for (let round = 0; round < 40 && (await curable()).length > 0; round++) await follow(world, (await curable())[0]);
    expect(await curable()).toEqual([]);
  },
);
