import { expect } from "vitest";
import { refusal } from "../../../support/api.ts";
import { folder, test } from "../../../support/places.ts";
import { pause, use } from "../../../support/scripted-model.ts";
import { startWorld } from "../../../support/world.ts";

const LONG = `${"word ".repeat(24_000)}The end.`;

/** A server that refuses any request of more than this many characters. */
const within = (characters, reply) => (request) =>
  JSON.stringify(request.body).length > characters ? { status: 400, error: "prompt is too long" } : reply;

test.each([
  ["mail", (world) => world.post(LONG), "msg"],
  ["a direct prompt", (world) => world.call("member_prompt", { member_name: "ann", text: LONG }), "prm"],
])("%s that is longer than the window is cut, and the rest can be read", async (_, send, prefix) => {
  const readEnd = ({ id }) => use("message_read", { id: id(prefix), read_on_from: LONG.length - 20 });
  const world = await startWorld({
    env: { TROUPE_CONTEXT_TOKENS: "9000, compatible/scripted=32000" },
    script: { ann: [readEnd, ""] },
  });
  await send(world);
  expect((await world.turn("ann")).status).toBe("completed");
  const [first, second] = world.model.requests;
  expect(first.latest).toMatch(/"readOnFrom":\d{5}.*message_read/s);
  expect(first.latest.length).toBeLessThan(40_000);
  expect(second.latest).toContain('The end.","readOnFrom":null');
});

test("mail is cut further when the window turns out smaller than was thought", async () => {
  const world = await startWorld({ script: { ann: [] } });
  world.model.always("ann", within(40_000, "Read"));
  await world.post(LONG);
  expect((await world.turn("ann")).status).toBe("completed");
  expect(world.model.requests.at(-1).history.match(/New mail/g)).toHaveLength(1);
});

test.each([
  ["compatible", { status: 500, error: "the request exceeds the available context size" }],
  ["compatible", { status: 422, error: "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096" }],
  ["compatible", { status: 400, error: "This model's maximum prompt length is 131072" }],
  ["compatible", { streamError: "Input is too long for requested model." }],
  ["openai", { status: 429, error: "Request too large for scripted on tokens per min" }],
  ["anthropic", { text: "Half", finishReason: "model_context_window_exceeded" }],
])("on %s, the overflow %j leads to a summary", async (provider, overflow) => {
  const world = await startWorld({
    team: { model_id: `${provider}/scripted` },
    script: { ann: ["First", overflow, "Second"] },
  });
  world.model.script({ summariser: ["Short."] });
  await world.post("One");
  await world.turn("ann");
  await world.post("Two");
  expect((await world.turn("ann", 2)).status).toBe("completed");
  expect(world.model.requests.at(-1).history).toMatch(/Short\..*Two/s);
});

test("Ollama is asked for the window that it really has, and one that is too small is explained", async () => {
  const world = await startWorld({ team: { model_id: "ollama/scripted" }, script: { ann: ["Here"] } });
  world.model.ollama.window = 2048;
  await world.post(LONG);
  expect((await world.state("ann", "parked")).detail).toMatch(/window of 2,048 tokens.*OLLAMA_CONTEXT_LENGTH=64000/);
  expect(world.model.requests).toEqual([]);

  world.model.ollama.window = 16_000;
  await world.call("team_resume");
  await world.message("Here");
  expect(world.model.requests[0].latest.length).toBeLessThan(16_000);
});

test("a parked member's item offers a reset, after which it goes on from a recap", async () => {
  const poisoned = (request) => (request.body.messages.length > 2 ? { status: 400, error: "No." } : "Fresh");
  const world = await startWorld({ script: { ann: [`First ${"word ".repeat(9000)}`, poisoned, poisoned] } });
  await world.post("One");
  await world.turn("ann");
  await world.post("Two");
  const { operation, input } = (await world.approval("stalled")).actions.find(({ name }) => name === "reset");

  await world.call(operation, input);
  await world.message("Fresh");
  expect(world.model.requests.at(-1).history).toMatch(/reply: First.*How things stand.*"Two"/s);
  expect(await world.approvals()).toEqual([]);
});

test("a reset clears a conversation that is held in memory, and waits for no running turn", async () => {
  const held = pause();
  const world = await startWorld({ script: { ann: [held, "Second"] } });
  await world.post(LONG);
  await held.reached;
  expect((await refusal(world.call("member_reset", { member_name: "ann" }))).message).toContain("is in a turn");
  held.release("First");
  await world.turn("ann");
  await world.call("member_reset", { member_name: "ann" });
  await world.post("Two");
  await world.message("Second");
  expect(world.model.requests[1].history).not.toContain("The end.");
});

test("a reset can skip the mail that the provider refuses", async () => {
  const world = await startWorld({ script: { ann: [{ status: 400, error: "Blocked by policy" }, "Here"] } });
  await world.post("Poison");
  await world.state("ann", "parked");
  await world.post("Later");
  await world.call("member_reset", { member_name: "ann", skip_mail: true });
  await world.message("Here");
  expect(world.model.requests[1].history).toContain("Later");
  expect(world.model.requests[1].history).not.toContain("Poison");
});

test("a reset skips a refused question that came during a turn, and names it", async () => {
  const held = pause();
  const world = await startWorld({ script: { ann: [held] } });
  world.model.always("ann", ({ history }) => (history.includes("Poison") ? { status: 400, error: "Blocked" } : "Here"));
  const bob = await world.seat("bob");
  await world.post("Go", { to: "ann" });
  await held.reached;
  const asked = bob("ask_teammate", { to: "ann", question: "Poison?" }).catch((error) => error);
  const { id } = await world.message("Poison?");
  held.release(use("team_contracts"));
  await world.state("ann", "parked");
  await world.post("Later", { to: "ann" });

  expect((await world.call("member_reset", { member_name: "ann", skip_mail: true })).skipped).toContain(id);
  await world.message("Here");
  expect(world.model.requestsOf("ann").at(-1).history).toContain("Later");
  expect((await world.message("will not handle")).text).toContain(id);
  await asked;
});

test("results that fill a small window together are each read before any is summarised", async () => {
  const files = Object.fromEntries(
    ["a", "b", "c"].map((name) => [name, `start of ${name}\n${"語語語語\n".repeat(8000)}`]),
  );
  const readAll = { calls: Object.keys(files).map((path) => ({ tool: "read_file", input: { path } })) };
  const world = await startWorld({
    env: { TROUPE_CONTEXT_TOKENS: "32000" },
    team: { workspace: folder(files) },
    script: { ann: [readAll, readAll, readAll, ""] },
  });
  world.model.always("summariser", "Short.");
  await world.post("Go");
  expect((await world.turn("ann")).status).toBe("completed");
  expect(world.model.requestsOf("summariser")).not.toEqual([]);
  for (const { latest } of world.model.requestsOf("ann").slice(1)) expect(latest.match(/start of \w/g)).toHaveLength(3);
});

test("throttling in the middle of a stream is no overflow", async () => {
  const world = await startWorld({
    script: { ann: [{ streamError: "Too many tokens, please wait before trying again." }] },
  });
  await world.post("Go");
  await world.turn("ann");
  expect((await world.member("ann")).detail).toContain("It tries again");
});

test("old, large results are cut before anything is summarised, and the latest are kept whole", async () => {
  const names = [..."abcdefghijklmnop"];
  const files = Object.fromEntries(
    names.map((name) => [name, `${`${name} line\n`.repeat(600)}middle of ${name}\n`.repeat(2)]),
  );
  const world = await startWorld({
    env: { TROUPE_CONTEXT_TOKENS: "50000" },
    team: { workspace: folder(files) },
    script: { ann: [...names.map((path) => use("read_file", { path })), "Read"] },
  });
  await world.post("Read them all");
  const { status, steps } = await world.turn("ann");
  expect([status, steps.some(({ kind }) => kind === "summary")]).toEqual(["completed", false]);
  const { history } = world.model.requests.at(-1);
  expect(history).toMatch(/Read them all.*This old result was cut/s);
  expect([history.includes(files.a), history.includes(files.p)]).toEqual([false, true]);
});
