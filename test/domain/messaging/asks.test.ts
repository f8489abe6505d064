import { expect } from "vitest";
import { test } from "../../support/places.ts";
import { pause, use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const ask = (to, question) => use("ask_teammate", { to, question });
const answerLatest = (text) => (request) => use("answer_teammate", { question_id: request.id("msg"), text });
const results = (turn) => turn.steps.filter((step) => step.kind === "tool").map((step) => step.text);

test("an ask waits for the answer, and the closing text answers the one open ask", async () => {
  const thinking = pause();
  const world = await startWorld({ script: { ann: [ask("BOB", "Which port?"), "Using 8080."], bob: [thinking] } });
  await world.post("Go", { to: "ann", topic: "ports" });

  expect((await thinking.reached).latest).toMatch(/Your closing text will answer ann's question msg_/);
  expect(await world.member("ann")).toMatchObject({ state: "waiting", waitingOn: "bob" });
  expect(await world.member("bob")).toMatchObject({ state: "working", detail: 'Thinking, on "ports".' });
  thinking.release("8080");
  await world.quiet();

  const [, question, answer, report] = await world.feed();
  expect(question).toMatchObject({ from: "ann", to: "bob", kind: "question", topic: "ports" });
  expect(answer).toMatchObject({ from: "bob", kind: "answer", text: "8080", replyTo: question.id, topic: "ports" });
  expect(report).toMatchObject({ from: "ann", to: "operator", text: "Using 8080." });
  const { latest } = world.model.requestsOf("ann")[1];
  expect(latest).toContain('"outcome":"answered","text":"8080"');
  expect(latest).not.toContain("New mail");
});

test("an ask that would close a cycle of two returns the question to answer first", async () => {
  const world = await startWorld({
    script: {
      ann: [ask("bob", "Cursor or offset?"), ""],
      bob: [ask("ann", "How many rows?"), answerLatest("Cursor."), ""],
    },
  });
  await world.post("Go", { to: "ann" });
  expect(results(await world.turn("bob"))[0]).toMatch(/"outcome":"cycle".*Cursor or offset\?/);
  expect(results(await world.turn("ann"))[0]).toContain('"outcome":"answered","text":"Cursor."');
  expect((await world.feed()).map((message) => message.text)).not.toContain("How many rows?");
});

test("a cycle of three is found too", async () => {
  const world = await startWorld({
    script: {
      ann: [ask("bob", "A to B"), ""],
      bob: [ask("cy", "B to C"), "from bob"],
      cy: [ask("ann", "C to A"), "from cy"],
    },
  });
  await world.post("Go", { to: "ann" });
  expect(results(await world.turn("cy"))[0]).toMatch(/"outcome":"cycle".*bob is waiting for you.*B to C/);
  expect(results(await world.turn("bob"))[0]).toContain("from cy");
  expect(results(await world.turn("ann"))[0]).toContain("from bob");
});

test("an ask that times out parks a question, leaves the topic open, and a late answer wakes the asker", async () => {
  const world = await startWorld({
    script: { ann: [ask("bob", "Ready?"), "", "Got it."], bob: ["Late, but yes.", ""] },
  });
  await world.call("team_pause", { member_name: "bob" });
  await world.post("Go", { to: "ann", topic: "launch" });
  await world.state("ann", "waiting");
  world.clock.advance("15m");

  expect(results(await world.turn("ann"))[0]).toContain('"outcome":"timeout"');
  expect((await world.approval("escalation")).summary).toBe(
    'bob has not answered ann in 15 minutes, on "launch": Ready?',
  );
  expect(await world.topic("launch")).toMatchObject({ status: "open" });

  await world.call("team_resume", { member_name: "bob" });
  await world.turn("ann", 2);
  expect(world.model.requestsOf("ann")[2].latest).toContain("Late, but yes.");
  expect(await world.approvals()).toEqual([]);
  await world.quiet();
});

test("the operator can answer a question that timed out", async () => {
  const world = await startWorld({ team: { ask_timeout: 30 }, script: { ann: [ask("bob", "Ready?"), "", ""] } });
  const bob = await world.seat("bob");
  await world.post("Go", { to: "ann" });
  await world.state("ann", "waiting");
  world.clock.advance("30s");
  await world.turn("ann");
  const { id, messageId } = await world.approval("escalation");
  await world.call("question_answer", { id, text: "Yes, go." });
  await world.turn("ann", 2);
  expect(world.model.requestsOf("ann")[2].latest).toMatch(/"from":"operator".*Yes, go\./);
  await expect(bob("answer_teammate", { question_id: messageId, text: "No" })).rejects.toThrow("already been answered");
});

test("more members can wait than there are slots, and no more than that work at once", async () => {
  const names = ["m0", "m1", "m2", "m3", "m4", "m5"];
  let working = 0;
  let most = 0;
  const counted = (reply) => async () => {
    most = Math.max(most, ++working);
    await world.call("team_status");
    working--;
    return reply;
  };
  const script = Object.fromEntries(names.map((name) => [name, [counted(ask("oracle", `From ${name}`)), counted("")]]));
  const world = await startWorld({ env: { TROUPE_CONCURRENCY: "2" }, script });
  const oracle = await world.seat("oracle");
  await world.post("Everybody ask the oracle");
  for (const name of names) await world.state(name, "waiting");

  const questions = (await oracle("mail_read")).items.filter((message) => message.kind === "question");
  for (const { id } of questions) await oracle("answer_teammate", { question_id: id, text: "Yes" });
  for (const name of names) expect(results(await world.turn(name))[0]).toContain('"outcome":"answered"');
  expect(most).toBeLessThanOrEqual(2);
});

test("an ask to a busy member is handed over between its steps", async () => {
  const busy = pause();
  const world = await startWorld({
    script: { ann: [ask("bob", "Which table?"), ""], bob: [busy, answerLatest("orders"), ""] },
  });
  await world.post("Work", { to: "bob" });
  await busy.reached;
  await world.post("Go", { to: "ann" });
  await world.state("ann", "waiting");
  busy.release(use("team_contracts"));

  expect(results(await world.turn("ann"))[0]).toContain('"text":"orders"');
  await world.quiet();
  expect(await world.turns("bob")).toHaveLength(1);
});

test("an escalation during an ask still lets the answer through", async () => {
  const thinking = pause();
  const world = await startWorld({
    team: { topic_budget: 1 },
    script: { ann: [ask("bob", "Well?"), ""], bob: [thinking] },
  });
  const cy = await world.seat("cy");
  await world.post("Go", { to: "ann", topic: "api" });
  await thinking.reached;
  await cy("message_teammate", { to: "bob", topic: "api", text: "One too many" });
  expect(await world.topic("api")).toMatchObject({ status: "escalated" });
  thinking.release("Here is the answer.");

  expect(results(await world.turn("ann"))[0]).toContain('"outcome":"answered","text":"Here is the answer."');
  expect(world.model.requestsOf("ann")[1].latest).toContain("Stop discussing it");
  expect(await world.approvals()).toHaveLength(1);
});

test("an ask that itself spends the budget returns at once instead of waiting for nobody", async () => {
  const world = await startWorld({ team: { topic_budget: 1 } });
  const ann = await world.seat("ann");
  await world.seat("bob");
  await ann("message_teammate", { to: "bob", text: "First" });
  const { outcome, text } = await ann("ask_teammate", { to: "bob", question: "Second" });
  expect(outcome).toBe("cancelled");
  expect(text).toContain("escalated");
});

test("a member that leaves an ask unanswered is nudged once, then the operator is told", async () => {
  const world = await startWorld({ script: { ann: [ask("bob", "Well?"), ""], bob: ["", "", "Fine: yes."] } });
  await world.post("Go", { to: "ann" });
  const stalled = await world.approval("stalled");
  expect(stalled.summary).toMatch(/^bob has not answered question msg_\w+ from ann, even after a reminder\.$/);
  expect(world.model.requestsOf("bob")).toHaveLength(2);

  await world.call("approval_decide", { id: stalled.id, verdict: "approve" });
  expect(results(await world.turn("ann"))[0]).toContain("Fine: yes.");
});

test.for([
  ["approval_decide", { verdict: "approve" }],
  ["question_answer", { text: "Please answer." }],
])("a member that ignores the operator's reminder by %s too is put in the inbox again", async ([operation, input]) => {
  const world = await startWorld({ script: { ann: [ask("bob", "Well?"), ""], bob: ["", "", "", "Fine: yes."] } });
  await world.post("Go", { to: "ann" });
  const first = await world.approval("stalled");
  await world.call(operation, { id: first.id, ...input });

  const second = await world.approval("stalled");
  expect(second).toMatchObject({ summary: first.summary, id: expect.not.stringMatching(first.id) });
  expect(world.model.requestsOf("bob")).toHaveLength(3);
  await world.call("approval_decide", { id: second.id, verdict: "approve" });
  expect(results(await world.turn("ann"))[0]).toContain("Fine: yes.");
});

test("removing a member stops its turn and releases whoever waits on it", async () => {
  const never = pause();
  const world = await startWorld({ script: { ann: [ask("bob", "Well?"), ""], bob: [never] } });
  await world.post("Go", { to: "ann" });
  const request = await never.reached;
  await world.call("team_member_retire", { member_name: "Bob" });

  await request.closed;
  expect(results(await world.turn("ann"))[0]).toMatch(/"outcome":"cancelled".*bob was removed/);
  const [, question, removal, note] = await world.feed();
  expect(question.delivery).toEqual([{ member: "bob", state: "undeliverable", wakes: true }]);
  expect(removal).toMatchObject({ from: "host", text: expect.stringContaining("bob was removed") });
  expect(note).toMatchObject({ from: "host", kind: "escalation", replyTo: question.id });
});
