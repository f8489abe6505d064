import { expect } from "vitest";
import { test } from "../../support/places.ts";
import { pause, use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const tell = (to, text, more) => use("message_teammate", { to, text, ...more });

test("a broadcast wakes the project members, and neither system agents nor quiet mail start a turn", async () => {
  const world = await startWorld({ script: { ann: ["Hello"], bob: [""] } });
  await world.post("Read this later", { to: "ann", quiet: true });
  await world.post("Wake up");
  await world.quiet();
  expect(world.model.requests.map((request) => request.speaker).sort()).toEqual(["ann", "bob"]);
  expect(world.model.requestsOf("ann")[0].latest).toMatch(
    /Read this later.*Wake up.*will reach the team and wake nobody\.$/s,
  );
  expect((await world.feed()).map((message) => message.text)).toEqual(["Read this later", "Wake up", "Hello"]);

  world.model.script({ Coordinator: ["A plan"] });
  await world.post("Plan it", { to: "coordinator" });
  expect(await world.message("A plan")).toMatchObject({ from: "Coordinator", to: "operator" });
});

test("two members who would thank each other for ever stop after three closing texts", async () => {
  const world = await startWorld({ script: { ann: [tell("bob", "Here it is"), ""], bob: [] } });
  await world.call("team_pause", { member_name: "bob" });
  await world.post("Go", { to: "ann" });
  await world.turn("ann");
  world.model.always("ann", "No, thank you!");
  world.model.always("bob", "Thank you!");
  await world.call("team_resume", { member_name: "bob" });
  await world.quiet();

  const thanks = (await world.feed()).slice(2);
  expect(thanks.map(({ from, delivery }) => [from, delivery[0].wakes])).toEqual([
    ["bob", true],
    ["ann", true],
    ["bob", false],
  ]);
  expect(await world.approvals()).toEqual([]);
});

test("the exchange past the budget escalates the topic once, and the operator's answer reopens it", async () => {
  const world = await startWorld({ team: { topic_budget: 4 } });
  const [ann, bob] = [await world.seat("ann"), await world.seat("bob")];
  for (let round = 0; round < 2; round++) {
    await ann("message_teammate", { to: "bob", text: "Tabs", topic: "Style" });
    await bob("message_teammate", { to: "ann", text: "Spaces", topic: "style" });
  }
  await ann("message_teammate", { to: "bob", text: "Free", topic: "style", quiet: true });
  expect(await world.topic("Style")).toMatchObject({ status: "open", exchanges: 4 });

  const last = await ann("message_teammate", { to: "bob", text: "Tabs!", topic: "style" });
  expect(last.delivery).toEqual([{ member: "bob", state: "queued", wakes: false }]);
  await expect(bob("message_teammate", { text: "But", topic: "style" })).rejects.toMatchObject({ code: "conflict" });
  const [question, ...others] = await world.approvals();
  expect(others).toEqual([]);
  expect(question.summary).toContain('Team web-app, topic "Style" needs your decision');

  await world.call("question_answer", { id: question.id, text: "Spaces." });
  expect((await world.feed()).at(-1)).toMatchObject({ from: "operator", kind: "decision", topic: "Style", to: null });
  expect(await world.topic("Style")).toMatchObject({ status: "open", exchanges: 0 });
  await bob("message_teammate", { text: "Good", topic: "style" });
});

test("any operator post reopens an escalated topic and closes its question", async () => {
  const world = await startWorld({ team: { topic_budget: 1 } });
  const ann = await world.seat("ann");
  await world.seat("bob");
  for (const text of ["One", "Two"]) await ann("message_teammate", { text });
  await world.post("Elsewhere", { topic: "other" });
  expect(await world.topic("general")).toMatchObject({ status: "escalated" });
  await world.post("Carry on");
  expect(await world.topic("general")).toMatchObject({ status: "open", exchanges: 0 });
  expect(await world.approvals("all")).toMatchObject([{ status: "withdrawn" }]);
});

test("a loop that hops between topics trips the breaker, and the operator can restart it", async () => {
  const world = await startWorld({ team: { breaker: 9 }, script: { ann: [], bob: [] } });
  let hop = 0;
  const volley = (to) => (request) =>
    request.latest.includes("New mail") ? tell(to, "Again", { topic: `hop-${hop++}` }) : "";
  world.model.always("ann", volley("bob"));
  world.model.always("bob", volley("ann"));
  await world.post("Go", { to: "ann" });

  const parked = await world.approval("escalation");
  expect(parked.summary).toBe("Team web-app is parked. 9 exchanges passed with no word from the operator.");
  await world.state("ann", "parked");
  await world.state("bob", "parked");
  const hops = async () => (await world.feed()).filter((message) => message.text === "Again").length;
  expect(await hops()).toBe(9);

  world.model.always("ann", "");
  world.model.always("bob", "");
  await world.call("question_answer", { id: parked.id, text: "Stop that." });
  await world.quiet();
  expect(world.model.requestsOf("ann").at(-1).latest).toContain("Stop that.");
});

test("mail that arrives as a turn ends gets a turn of its own", async () => {
  const last = pause();
  const world = await startWorld({ script: { ann: [last, "Second"] } });
  await world.post("One", { to: "ann" });
  await last.reached;
  await world.post("Two", { to: "ann" });
  const states = async () =>
    (await world.feed({ member: "ann" })).filter((it) => it.from === "operator").map((it) => it.delivery[0].state);
  expect(await states()).toEqual(["shown", "queued"]);
  last.release("First");
  await world.quiet();
  expect(world.model.requests[1].latest).toContain("Two");
  expect(await states()).toEqual(["handled", "handled"]);
});

test("posts that race with the ends of turns are each handled once, in order", async () => {
  const world = await startWorld({ script: { ann: [] } });
  world.model.always("ann", "");
  const sent = [];
  for (let index = 0; index < 60; index++) sent.push((await world.post(`Mail ${index}`, { to: "ann" })).id);
  await world.quiet();
  expect((await world.turns("ann")).flatMap((turn) => turn.receipt.mail)).toEqual(sent);
});

test("a backlog is handed over in batches", async () => {
  const world = await startWorld({ env: { TROUPE_CONTEXT_TOKENS: "1000000" }, script: { ann: ["", "", ""] } });
  await world.call("team_pause");
  for (const letter of "abc") await world.post(letter.repeat(40_000), { to: "ann" });
  await world.call("team_resume");
  await world.quiet();
  expect((await world.turns("ann")).map((turn) => turn.receipt.mail.length)).toEqual([1, 1, 1]);
});

test("a paused member stays paused whatever arrives, even when its team is resumed", async () => {
  const world = await startWorld({ script: { ann: ["Back"], bob: [""] } });
  await world.call("team_pause", { member_name: "ann" });
  await world.call("team_pause");
  await world.post("Hello");
  await world.restart();
  await world.call("team_resume");
  await world.turn("bob");
  expect(await world.member("ann")).toMatchObject({ state: "paused", hasMail: true });
  expect(world.model.requestsOf("ann")).toEqual([]);
  await world.call("team_resume", { member_name: "ann" });
  await world.message("Back");
});

test("a pause stops a running turn after its step, and the turn's mail comes again", async () => {
  const step = pause();
  const world = await startWorld({ script: { ann: [step, "Done"] } });
  await world.post("Long job");
  await step.reached;
  await world.call("team_pause");
  step.release(use("team_contracts"));
  expect(await world.turn("ann")).toMatchObject({ status: "suspended" });
  await world.call("team_resume");
  await world.message("Done");
  expect(world.model.requests[1].latest).toMatch(/did not finish.*"tool":"team_contracts".*"status":"done".*Long job/s);
});

test("an interrupt stops the model call, and the mail is remembered but not offered again", async () => {
  const never = pause();
  const world = await startWorld({ script: { ann: [never, "In Python"] } });
  await world.post("Write it in Perl");
  const request = await never.reached;
  await world.call("team_interrupt", { member_name: "ann" });
  await request.closed;
  await world.quiet();
  await world.post("No, in Python");
  await world.message("In Python");
  expect(world.model.requests[1].history.match(/Write it in Perl/g)).toHaveLength(1);
  expect((await world.turns("ann")).map((turn) => turn.status)).toEqual(["interrupted", "completed"]);
});

test("a member added while the host runs works at once, and the others learn of it", async () => {
  const world = await startWorld({ script: { ann: ["", "", ""] } });
  for (const nth of [1, 2]) {
    await world.post("Hello", { to: "ann" });
    await world.turn("ann", nth);
  }
  world.model.script({ bob: ["Present"] });
  await world.call("team_member_add", { name: "bob", profile: "backend" });
  await world.post("Welcome");
  await world.quiet();
  expect(world.model.requestsOf("bob")[0].system).toContain("You own the services");
  const rosters = world.model.requestsOf("ann").map((request) => request.latest.match(/kind="roster">\n(.*)/)?.[1]);
  expect(rosters).toEqual([
    expect.not.stringContaining("bob"),
    undefined,
    expect.stringContaining('{"name":"bob","role":"Backend"}'),
  ]);
});

test("a contract that nobody decides gets one nudge, then a stalled item that a verdict clears", async () => {
  const propose = use("propose_contract", { title: "Orders", body: { path: "/orders" }, parties: ["bob"] });
  const world = await startWorld({ script: { ann: [propose, "", ""], bob: ["", ""] } });
  await world.post("Go", { to: "ann" });
  expect((await world.approval("stalled")).summary).toMatch(/^bob has not decided contract ct_\w+ version 1, "Orders"/);
  expect(world.model.requestsOf("bob")).toHaveLength(2);

  world.model.script({
    bob: [(request) => use("decide_contract", { contract_id: request.id("ct"), verdict: "approve" }), ""],
  });
  await world.post("Please decide", { to: "bob" });
  await world.turn("ann", 2);
  expect(await world.approvals()).toEqual([]);
  await world.quiet();
});

test("a closing text over the limit is cut, with a pointer to the whole of it", async () => {
  const text = "é".repeat(2000);
  const world = await startWorld({ env: { TROUPE_MAX_MESSAGE_BYTES: "1000" }, script: { ann: [text] } });
  await world.post("Go");
  const turn = await world.turn("ann");
  const posted = (await world.feed())[1].text;
  expect(Buffer.byteLength(posted)).toBeLessThanOrEqual(1000);
  expect(posted).toMatch(new RegExp(`^é{400,}\\n\\n.*${turn.id}`));
  expect(turn.steps.at(-1).text).toBe(text);
});

test("an archived team starts no turns until it is restored, and loses no mail", async () => {
  const never = pause();
  const world = await startWorld({ script: { ann: [never, "Finished"] } });
  await world.post("Go");
  const request = await never.reached;
  await world.call("team_archive");
  await request.closed;
  await expect(world.post("More")).rejects.toThrow("is archived");
  expect(world.model.requests).toHaveLength(1);
  await world.call("team_restore");
  await world.message("Finished");
});
