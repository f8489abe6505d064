import { expect } from "vitest";
import { approves, builds, giveGoal, plans } from "../../support/goals.ts";
import { change, runGraph } from "../../support/graphs.ts";
import { framed } from "../../support/knowledge.ts";
import { repository, test } from "../../support/places.ts";
import { pause, use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const building = (team, script) =>
  startWorld({ team: { workspace: repository(), permission: "edits", auto_review: false, ...team }, script });

test("handing in and escalating end the turn with no further call, and a hand-in reads as a success", async () => {
  const escalates = use("message_teammate", { kind: "escalation", text: "Red or blue?" });
  const world = await building({}, { ann: [...builds({ "a.txt": "" }), escalates] });
  await (await runGraph(world, [change("a", "ann")])).reaches("completed");
  const { steps, status } = await world.turn("ann");
  expect(status).toBe("completed");
  expect(steps.at(-1).text).toMatch(/handed in/i);
  expect(steps.at(-1).text).not.toMatch(/in_progress|"ready"/);

  await world.post("Paint it", { to: "ann" });
  await world.approval("escalation");
  await world.quiet();
  expect(world.model.requestsOf("ann")).toHaveLength(3);
});

test("work is not handed in by a reply in which an earlier call failed", async () => {
  const [edit, submit] = [use("edit_file", { path: "none", old_text: "a", new_text: "b" }), builds({})[0]];
  const world = await building({}, { ann: [{ calls: [...edit.calls, ...submit.calls] }, ...builds({ "a.txt": "" })] });
  const graph = await runGraph(world, [change("a", "ann")]);
  await graph.reaches("completed");
  expect((await graph.node("a")).attempts).toHaveLength(1);
  expect(world.model.requestsOf("ann")[1].latest).toMatch(/There is no file none.*failed/s);
});

test("a retry speaks to the member, with the new check", async () => {
  const world = await building({ check: "echo no good; false" }, { ann: [...builds({ "a.txt": "" }), ...builds({})] });
  const graph = await runGraph(world, [change("a", "ann", { max_attempts: 1 })]);
  await graph.reaches("failed");
  await world.call("team_update", { check: "test -f a.txt" });
  await graph.resolve("a", "retry");
  await graph.reaches("completed");
  const { latest } = world.model.requestsOf("ann").at(-1);
  expect(latest).toMatch(/is back with you.*no good.*Its check is now:\s+test -f a\.txt/s);
  expect(latest).not.toMatch(/ann('s| is| has)/);
});

test("a new task opens with the member's earlier tasks and no stale notice, and the Scribe gets the graph's story", async () => {
  const rejects = use("task_submit", { outcome: "reject", summary: "The file needs a title." });
  const world = await building(
    { auto_review: true, check: "test -f a.txt || { echo a.txt is missing; false; }" },
    {
      ann: [
        ...builds({ "b.txt": "" }),
        ...builds({ "a.txt": "" }),
        ...builds({ "a.txt": "Title" }, "Wrote the notes."),
      ],
      bob: [rejects, ...approves()],
    },
  );
  world.model.script({ Coordinator: plans("Notes", [change("a", "ann", { reviewer: "bob" })]) });
  await (await giveGoal(world, "Keep notes.")).reaches("completed");
  expect(world.model.requestsOf("ann")[4].latest).toMatch(/needs a title.*1 attempt left.*cover the whole task/s);
  expect(world.model.requestsOf("bob")[1].latest).toMatch(/rejected before.*The file needs a title/s);
  await world.turn("Scribe");
  const [scribe] = world.model.requestsOf("Scribe");
  expect(scribe.latest).toMatch(/Keep notes\..*a\.txt is missing.*The file needs a title\./s);
  expect(scribe.listed).toEqual(["decision_inbox_submit", "more_tools"]);

  world.model.script({ ann: builds({ "c.txt": "" }) });
  await world.call("team_update", { check: "true" });
  await (await runGraph(world, [change("c", "ann")], "More")).attempt("c", 1, "completed");
  const { history } = world.model.requestsOf("ann").at(-2);
  expect(framed(history, "your-tasks")).toMatchObject([{ subject: "Do a", youReported: "Wrote the notes." }]);
  expect(history.match(/"from":"host"/g)).toHaveLength(1);
});

test("requested changes name their new folder to the author alone, and reach the Scribe", async () => {
  const world = await building(
    { auto_review: true },
    { ann: [...builds({ "a.txt": "" }), ...builds({ "a.txt": "Title" })], bob: [...approves(), ...approves()] },
  );
  world.model.always("Scribe", "");
  world.model.script({ Coordinator: plans("Notes", [change("a", "ann", { reviewer: "bob" })]) });
  const graph = await giveGoal(world, "Keep notes.");
  await graph.reaches("completed");
  await world.quiet();

  world.clock.advance("1m");
  await world.call("graph_request_changes", { graph_id: graph.graph_id, comment: "Every note has a title." });
  const { worktree } = await graph.attempt("changes-1", 1, "completed");

  const { latest } = world.model.requestsOf("ann")[2];
  expect(framed(latest, "workspace")).toMatchObject([{ folder: worktree }]);
  expect(latest).not.toContain("Other tasks see to");
  expect(world.model.requestsOf("bob")[1].latest).not.toContain("new folder");
  await expect
    .poll(() => world.model.requestsOf("Scribe").at(-1)?.latest, { timeout: 30_000 })
    .toContain("Every note has a title.");
  expect(world.model.requestsOf("Scribe").at(-1).history.split("Keep notes.")).toHaveLength(2);
});

test("after a summary the brief is said once, and the last results come last, each with its call", async () => {
  const overflow = { status: 400, error: "prompt is too long" };
  const world = await building(
    { workspace: repository({ "a.txt": "Its text" }) },
    { ann: [use("read_file", { path: "a.txt" }), overflow, ...builds({})] },
  );
  world.model.script({ summariser: ["Short."] });
  await (await runGraph(world, [change("a", "ann")])).attempt("a", 1, "completed");
  const { history } = world.model.requests.at(-1);
  for (const once of ["is yours", "Where you are", '"Scribe"']) expect(history.split(once)).toHaveLength(2);
  expect(history).toMatch(/Short\..*is yours.*read_file\(\{"path":"a.txt"\}\) gave:\nIts text\n\S+$/s);
});

test("mail that comes just before a hand-in is read in the task's folder, and the operator gets a reply", async () => {
  const [step, [submit]] = [pause(), builds({})];
  const world = await building({}, { ann: [step, ...builds({ "b.txt": "" }), "I added it."] });
  const graph = await runGraph(world, [change("a", "ann")]);
  await step.reached;
  await world.post("Can you add b.txt too?", { to: "ann" });
  step.release(submit);
  await graph.reaches("completed");
  const requests = world.model.requestsOf("ann");
  expect(requests[1].latest).toMatch(/Not handed in.*add b\.txt too/s);
  expect(requests[3].latest).toContain("reply to operator");
  expect((await world.call("graph_diff", { graph_id: graph.graph_id })).files).toMatchObject([{ path: "b.txt" }]);
  expect((await world.call("team_feed")).items).toContainEqual(
    expect.objectContaining({ from: "ann", text: "I added it." }),
  );
});

test("a call that fails after a hand-in is seen before the work is taken", async () => {
  const [edit, submit] = [use("edit_file", { path: "none", old_text: "a", new_text: "b" }), builds({})[0]];
  const world = await building(
    {},
    { ann: [{ calls: [...submit.calls, ...edit.calls] }, use("write_file", { path: "none", content: "b" }), ""] },
  );
  const graph = await runGraph(world, [change("a", "ann")]);
  await graph.reaches("completed");
  expect((await world.call("graph_diff", { graph_id: graph.graph_id })).files).toMatchObject([{ path: "none" }]);
});
