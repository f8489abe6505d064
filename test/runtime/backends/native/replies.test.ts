import { expect } from "vitest";
import { resultsOf } from "../../../support/commands.ts";
import { repository, test } from "../../../support/places.ts";
import { use } from "../../../support/scripted-model.ts";
import { startWorld } from "../../../support/world.ts";

const on = (model_id, steps, more = {}) =>
  startWorld({ ...more, team: { model_id, ...more.team }, script: { ann: steps } });
const textsOf = async (world) => (await world.feed()).map(({ text }) => text);
const thinkingIn = ({ body }) =>
  body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "thinking");

test.each([
  [
    "a decision",
    (world) => world.call("decision_create", { title: "Use REST", content: "Always.", type: "architectural" }),
  ],
  ["a new charter", (world) => world.call("team_member_update", { member_name: "ann", charter: "Test things." })],
  ["new tools", (world) => world.call("team_update", { workspace: repository() })],
])("after %s, no thinking is sent that was bound to the old prompt", async (_, changePrompt) => {
  const world = await on(
    "anthropic/scripted",
    ["One", "Two", "Three", "Four"].map((text) => ({ text, thinking: "Hm." })),
  );
  for (const nth of [1, 2, 3, 4]) {
    if (nth === 3) await changePrompt(world);
    if (nth === 4) await world.restart();
    await world.post("Go", { to: "ann" });
    expect((await world.turn("ann", nth)).status).toBe("completed");
  }
  expect(world.model.requestsOf("ann").map((request) => thinkingIn(request).length)).toEqual([0, 1, 0, 1]);
});

test("thinking that an erasure has spoilt is dropped once the provider refuses it", async () => {
  const remember = use("team_remember", { text: "the vault code is 8841-2290" });
  const world = await on("anthropic/scripted", [remember, { text: "Noted", thinking: "Hm." }, "Here"]);
  await world.post("Go");
  await world.turn("ann");
  await world.call("memory_erase", { memory_id: (await world.call("memory_list")).items[0].id });
  world.model.mayRefuse(/bound to a different conversation/);
  await world.post("Again");
  expect((await world.turn("ann", 2)).status).toBe("completed");
  expect(world.model.refusals).toHaveLength(1);
  expect(world.model.requests.at(-1).history).not.toContain("8841");
});

test("text that is only white space is not replayed", async () => {
  const world = await on("anthropic/scripted", [{ text: "\n\n", ...use("team_contracts") }, " ", "Here"]);
  await world.post("Go");
  await world.turn("ann");
  await world.post("Again");
  await world.turn("ann", 2);
  expect(await textsOf(world)).toEqual(["Go", "Again", "Here"]);
});

test("thought signatures and reasoning details go back to a compatible server", async () => {
  const fragment = (more) => ({ type: "reasoning.text", index: 0, ...more });
  const first = {
    calls: [{ tool: "team_contracts", input: {}, signature: "thought" }],
    reasoningDetails: [fragment({ text: "H" }), fragment({ text: "m." }), fragment({ text: "", signature: "signed" })],
  };
  const world = await on("compatible/gemini-3-scripted", [first, "Done"]);
  await world.post("Go");
  await world.message("Done");
  expect(world.model.requests[1].body.messages.at(-2)).toMatchObject({
    reasoning_details: [fragment({ text: "Hm.", signature: "signed" })],
    tool_calls: [{ extra_content: { google: { thought_signature: "thought" } } }],
  });
});

test.each(["anthropic", "openai", "compatible"])(
  "on %s, a call that was cut is said to be, three times at most",
  async (provider) => {
    const cut = { calls: [{ tool: "message_teammate", raw: '{"text": "A long' }], isCut: true };
    const world = await on(`${provider}/scripted`, [cut, cut, cut]);
    await world.post("Go");
    expect((await world.state("ann", "parked")).detail).toMatch(/3 replies.*cut short: it reached the output limit/);
    expect(world.model.requests[1].latest).toContain("cut in the middle of this call");
    expect(await textsOf(world)).toEqual(["Go"]);
  },
);

test.each(["anthropic", "openai", "google", "compatible"])(
  "on %s, a cut reply is marked and answers no ask",
  async (provider) => {
    const world = await on(`${provider}/scripted`, [{ text: "It is Pa", isCut: true }, "It is Paris."]);
    const bob = await world.seat("bob");
    expect(await bob("ask_teammate", { to: "ann", question: "Capital?" })).toMatchObject({ text: "It is Paris." });
    expect((await world.feed())[1]).toMatchObject({
      kind: "note",
      text: expect.stringMatching(/^It is Pa\n\n\[Cut short/),
    });
  },
);

test("a reply that goes on and on is stopped at the limit, and is paid for", async () => {
  const endless = { text: "again ".repeat(2000), endsWhen: new Promise(() => {}) };
  const world = await on("compatible/scripted", [endless], { env: { TROUPE_MAX_REPLY_CHARACTERS: "5000" } });
  await world.post("Go");
  expect((await world.turn("ann")).outputTokens).toBeGreaterThan(1000);
  await world.message("[Cut short");
  await world.model.requests[0].closed;
});

test("reasoning is not posted, and no spelling of the empty reply answers an ask", async () => {
  const world = await on("compatible/scripted", [
    "<think>Nothing to add.</think>`[no reply]`.",
    "<think>Hm.</think>\nParis",
  ]);
  const bob = await world.seat("bob");
  expect(await bob("ask_teammate", { to: "ann", question: "Capital?" })).toMatchObject({ text: "Paris" });
  expect(JSON.stringify(await world.feed())).not.toMatch(/think|no reply/);
});

test("Gemini's malformed call is named, paid for and tried again", async () => {
  const malformed = { finishReason: "MALFORMED_FUNCTION_CALL", usage: { input: 700, output: 50 } };
  const world = await on("google/scripted", [malformed, "Done"]);
  await world.post("Go");
  expect(await world.turn("ann")).toMatchObject({ status: "completed", inputTokens: 800, outputTokens: 60 });
  expect(world.model.requests[1].latest).toContain("MALFORMED_FUNCTION_CALL");
});

test("arguments are taken as small models send them", async () => {
  const steps = [
    use("memory_record", { type: "Learning", content: "Orders page by cursor.", tags: '["api", "paging"]' }),
    use("memory_record", { type: "learning", content: "Carts do too.", tags: "['api', 'paging']" }),
    use("read_file", { path: "a.txt", from_line: "2", lines: "" }),
    use("edit_file", { path: "a.txt", old_text: 1, new_text: 3, all: "True" }),
    "",
  ];
  const world = await on("compatible/scripted", steps, {
    team: { workspace: repository({ "a.txt": "1\n2\n" }), permission: "edits" },
  });
  await world.post("Go");
  expect(resultsOf(await world.turn("ann")).slice(2)).toEqual(["2\n", "Changed a.txt."]);
  expect((await world.call("memory_list")).items.map(({ tags }) => tags.join())).toEqual(["api,paging", "api,paging"]);
});
