import { describe, expect } from "vitest";
import { test } from "../../../support/places.ts";
import { pause, use } from "../../../support/scripted-model.ts";
import { startWorld } from "../../../support/world.ts";

describe.each([
  ["anthropic/scripted", "anthropic"],
  ["openai/scripted", "responses"],
  ["google/scripted", "gemini"],
  ["ollama/scripted", "chat"],
  ["compatible/scripted", "chat"],
  ["bedrock/scripted", "bedrock"],
  ["vertex/scripted", "gemini"],
  ["azure/scripted", "responses"],
])("%s", (model_id, protocol) => {
  test("streams, calls tools, counts tokens, and keeps its conversation over a restart", async () => {
    const first = { text: "Looking.", ...use("team_contracts"), usage: { input: 500, cached: 300, output: 7 } };
    const world = await startWorld({ team: { model_id }, script: { ann: [first, "There are none.", "Still none."] } });
    await world.post("Any contracts?");
    expect(await world.turn("ann")).toMatchObject({
      status: "completed",
      inputTokens: 600,
      outputTokens: 17,
      dollars: null,
    });
    await world.until(() => world.events.some((event) => event.type === "turn.ended"));
    const streamed = world.events.filter((event) => event.type === "turn.text").map((event) => event.data.text);
    expect(streamed).toEqual(["Look", "ing.", "There a", "re none."]);
    expect((await world.call("usage_get")).total.cachedTokens).toBe(300);

    await world.restart();
    await world.post("And now?");
    await world.message("Still none.");
    const [before, , after] = world.model.requests;
    expect(after.protocol).toBe(protocol);
    expect(after.history).toMatch(/Any contracts\?.*Looking\..*"items":\[\].*There are none\..*And now\?/s);
    expect([after.system, after.tools]).toEqual([before.system, before.tools]);
    expect(after.history.startsWith(before.history)).toBe(true);
  });

  test("a stream that is cut is tried again, and half a reply is never posted", async () => {
    const world = await startWorld({
      team: { model_id },
      script: { ann: [{ text: "Half of this", cutAfter: protocol === "gemini" ? 1 : 3 }, "Whole"] },
    });
    await world.post("Go");
    expect(await world.turn("ann")).toMatchObject({ status: "failed" });
    world.clock.advance("1s");
    await world.turn("ann", 2);
    expect((await world.feed()).map((message) => message.text)).toEqual(["Go", "Whole"]);
  });
});

test("Anthropic requests mark the system prompt and the last message for caching", async () => {
  const world = await startWorld({
    team: { model_id: "anthropic/scripted" },
    script: { ann: [use("team_contracts"), ""] },
  });
  await world.post("Go");
  await world.turn("ann");
  const { system, messages } = world.model.requests[1].body;
  expect(system.at(-1).cache_control).toEqual({ type: "ephemeral" });
  expect(messages.map((message) => message.content.at(-1).cache_control?.type)).toEqual([
    undefined,
    undefined,
    "ephemeral",
  ]);
});

test("with no model, mail waits and status says how to choose one", async () => {
  const world = await startWorld({ env: { TROUPE_MODEL: "" }, script: { ann: ["Here"] } });
  await world.post("Hello");
  expect(await world.member("ann")).toMatchObject({
    state: "waiting",
    waitingOn: "model",
    detail: expect.stringContaining("TROUPE_MODEL="),
  });
  await world.call("team_update", { model_id: "compatible/scripted" });
  await world.message("Here");
});

test("a wrong key parks the member, names the setting, hides the key, and a restart mends it", async () => {
  const world = await startWorld({
    env: { OPENAI_API_KEY: "sk-wrong" },
    team: { model_id: "openai/scripted" },
    script: { ann: ["Here"] },
  });
  await world.post("Hello");
  const { detail } = await world.state("ann", "parked");
  expect(detail).toMatch(/The key was refused.*401.*Correct OPENAI_API_KEY/);
  expect(JSON.stringify([detail, await world.approvals(), await world.turns(), world.events])).not.toContain(
    "sk-wrong",
  );

  await world.restart({ OPENAI_API_KEY: "" });
  await world.until(async () => (await world.member("ann")).detail?.includes("needs a key. Set OPENAI_API_KEY"));
  await world.restart({ OPENAI_API_KEY: world.model.env.OPENAI_API_KEY });
  await world.message("Here");
  expect(await world.approvals()).toEqual([]);
  expect(world.model.requests[0].history.match(/Hello/g)).toHaveLength(1);
});

test("Retry-After is honoured, however long it is", async () => {
  const world = await startWorld({
    script: { ann: [{ status: 429, headers: { "retry-after": "600" } }, "Here"], bob: [""] },
  });
  await world.post("Hello", { to: "ann" });
  await world.turn("ann");
  expect((await world.member("ann")).detail).toMatch(/^Rate-limited.*tries again at 2030-01-15T09:10:00/);
  world.clock.advance("599s");
  await world.post("Stir the dispatcher", { to: "bob" });
  await world.turn("bob");
  expect(await world.turns("ann")).toHaveLength(1);
  world.clock.advance("1s");
  await world.message("Here");
});

test("a failing turn backs off, then parks the member with the cause and keeps its mail", async () => {
  const world = await startWorld({ script: { ann: [...Array(6).fill({ status: 503, error: "Overloaded" }), "Here"] } });
  await world.post("Hello");
  for (const [index, wait] of ["1s", "3s", "9s", "27s", "81s"].entries()) {
    await world.turn("ann", index + 1);
    world.clock.advance(wait);
  }
  const parked = await world.approval("stalled");
  expect(parked.summary).toBe("ann is parked. compatible/scripted answered 503: Overloaded.");
  expect((await world.call("usage_get")).total.turns).toBe(0);
  await world.call("approval_decide", { id: parked.id, verdict: "approve" });
  await world.message("Here");
});

test("a turn stops at the step limit and waits for the operator", async () => {
  const world = await startWorld({ env: { TROUPE_MAX_STEPS: "3" }, script: { ann: [] } });
  world.model.always("ann", use("team_contracts"));
  await world.post("Go");
  expect((await world.approval("stalled")).summary).toContain("reached 3 steps");
  expect(world.model.requests).toHaveLength(3);
});

test("a turn has a deadline, which stands still while it waits for a teammate", async () => {
  const never = pause();
  const script = { ann: [use("ask_teammate", { to: "bob", question: "Well?" }), never] };
  const world = await startWorld({ env: { TROUPE_TURN_TIMEOUT: "1m" }, script });
  const bob = await world.seat("bob");
  await world.post("Go", { to: "ann" });
  const [question] = (await bob("mail_read", { wait: "1h" })).items;
  await world.state("ann", "waiting");
  world.clock.advance("10m");
  await bob("answer_teammate", { question_id: question.id, text: "Yes" });
  await never.reached;
  world.clock.advance("1m");
  expect(await world.turn("ann")).toMatchObject({
    status: "failed",
    cause: "Its turn ran past 1 minute (TROUPE_TURN_TIMEOUT).",
  });
});

test("malformed tool calls are explained to the model and change nothing", async () => {
  const calls = [
    { tool: "message_teammate", raw: '{"text": "unfinished' },
    { tool: "message_teammate", input: { txt: "Hello" } },
    { tool: "message_teammate", input: { text: "Hello", kind: 7 } },
    { tool: "message_teammate", input: { text: "Hello", to: "bakend" } },
    { tool: "approval_decide", input: {}, unoffered: true },
  ];
  const world = await startWorld({ script: { ann: [{ calls }, ""] } });
  await world.post("Go");
  const { steps } = await world.turn("ann");
  expect(steps.filter((step) => step.status === "failed").map((step) => step.text)).toEqual([
    expect.stringContaining("not valid JSON"),
    expect.stringContaining('No argument "txt"'),
    expect.stringMatching(/^kind: must be one of/),
    'No member "bakend" in web-app. Members: ann, Coordinator, Scribe.',
    expect.stringContaining('No tool "approval_decide"'),
  ]);
  expect(await world.feed()).toHaveLength(1);
});

test("characters that a database cannot hold do not wedge a turn", async () => {
  const world = await startWorld({ script: { ann: [use("message_teammate", { text: "a\0b" }), "c\0d\ud800e"] } });
  await world.post("Go");
  expect((await world.turn("ann")).status).toBe("completed");
  expect((await world.feed())[1].text).toBe("c\ufffdd\ufffde");
});

test("a long conversation is summarised, and the roster and open asks are restated from the store", async () => {
  const world = await startWorld({
    env: { TROUPE_CONTEXT_TOKENS: "8000" },
    script: { ann: ["x".repeat(20_000), "Paris"] },
  });
  world.model.script({ summariser: ["They talked about x."] });
  const bob = await world.seat("bob");
  await world.post("Say a lot", { to: "ann" });
  await world.turn("ann");
  expect(await bob("ask_teammate", { to: "ann", question: "Capital of France?" })).toMatchObject({ text: "Paris" });

  expect(world.model.requestsOf("summariser")[0].history).toContain("Say a lot");
  const { history } = world.model.requestsOf("ann")[1];
  expect(history).toMatch(
    /They talked about x\..*"teammates":\[\{"name":"bob".*"questionsForYou":\[.*Capital of France.*New mail/s,
  );
  expect(history).not.toContain("xxxx");
  expect(await world.turn("ann", 2)).toMatchObject({ inputTokens: 200 });
});

test("a provider's complaint about length is cured by a summary", async () => {
  const tooLong = { status: 400, error: "This model's maximum context length is 4096 tokens" };
  const world = await startWorld({ script: { ann: ["First", tooLong, "Second"] } });
  world.model.script({ summariser: ["Short."] });
  await world.post("One");
  await world.turn("ann");
  await world.post("Two");
  expect(await world.turn("ann", 2)).toMatchObject({ status: "completed" });
  expect(world.model.requestsOf("ann")[2].history).toMatch(/Short\..*Two/s);
});

test("a long conversation is the same from memory as from the store, and an erased secret leaves both", async () => {
  const secret = "the vault code is 8841-2290";
  const world = await startWorld({ script: { ann: [use("team_remember", { text: secret }), "", "", "", ""] } });
  const tell = async (text, nth) => {
    await world.post(text);
    await world.turn("ann", nth);
    return world.model.requests.at(-1).history;
  };
  await tell("word ".repeat(9000), 1);
  expect(await tell("Again", 2)).toContain(secret);

  await world.call("memory_erase", { memory_id: (await world.call("memory_list")).items[0].id });
  const warm = await tell("Once more", 3);
  await world.restart();

  expect(warm).not.toContain(secret);
  expect((await tell("Last", 4)).startsWith(warm)).toBe(true);
});
