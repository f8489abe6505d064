import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { createLog } from "../../../src/core/log.ts";
import { readSettings } from "../../../src/core/settings.ts";
import { eventsFrom, OWNER_TOKEN, refusal, TEAM } from "../../support/api.ts";
import { test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

test("metrics count the queue, turns, tokens and errors, for a token that sees every team", async () => {
  const world = await startWorld({ script: { ann: [{ status: 500 }, "Done."] } });
  const pat = await world.seat("pat");
  await world.post("Go");
  await world.state("ann", "waiting");
  world.clock.advance("1s");
  await world.turn("ann", 2);
  await refusal(world.post(""));
  const scrape = (token) => fetch(`${world.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });

  await expect
    .poll(async () => (await (await scrape(OWNER_TOKEN)).text()).split("\n"))
    .toEqual(
      expect.arrayContaining([
        "troupe_queue_depth 1",
        "troupe_turns_running 0",
        'troupe_turn_duration_seconds_count{backend="native",status="completed"} 1',
        'troupe_tokens_total{backend="native",type="input"} 100',
        'troupe_errors_total{source="turn",code="transient"} 1',
        'troupe_errors_total{source="http",code="invalid"} 1',
      ]),
    );
  expect([(await scrape("")).status, (await scrape(pat.token)).status]).toEqual([401, 403]);
});

test("with an endpoint, a turn is a trace of its model and tool calls that holds none of their text", async () => {
  const batches = [];
  const collector = createServer(async (request, response) => {
    batches.push({ path: request.url, ...(await json(request)) });
    response.end("{}");
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => collector.close().closeAllConnections());
  const world = await startWorld({
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` },
    script: { ann: [use("team_remember", { text: "Private words" }), "Private words"] },
  });
  await world.post("Private words");
  await world.turn("ann");
  await world.stop();

  const spans = batches.flatMap((batch) => batch.resourceSpans[0].scopeSpans[0].spans);
  const root = spans.at(-1);
  expect(batches[0].path).toBe("/v1/traces");
  expect(spans.map(({ name, parentSpanId }) => [name, parentSpanId])).toEqual([
    ["chat scripted", root.spanId],
    ["execute_tool team_remember", root.spanId],
    ["chat scripted", root.spanId],
    ["invoke_agent ann", undefined],
  ]);
  expect(Object.fromEntries(root.attributes.map(({ key, value }) => [key, Object.values(value)[0]]))).toMatchObject({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "ann",
    "gen_ai.usage.input_tokens": 200,
  });
  expect(JSON.stringify(batches)).not.toContain("Private");
});

test("no key, token or password reaches the log, whichever field holds it", () => {
  const env = {
    OPENAI_API_KEY: 'dummy"key-1234',
    TROUPE_DATABASE_URL: "postgres://troupe:dummy-password@127.0.0.1/troupe",
  };
  const lines = [];
  const log = createLog(readSettings(env), { write: (line) => lines.push(line) });
  const err = Object.assign(new Error(`Bad key ${env.OPENAI_API_KEY}`), { client: { password: "dummy-password" } });

  log.error({ err, url: env.TROUPE_DATABASE_URL, token: `troupe_minted_${"a".repeat(43)}` }, "failed");

  expect(JSON.parse(lines[0])).toMatchObject({
    err: { message: "Bad key [secret]" },
    url: "[secret]",
    token: "[secret]",
  });
  expect(lines[0]).not.toContain("dummy");
});

test("old journals and events go, and messages, decisions, memory and costs stay", async () => {
  const world = await startWorld({ env: { TROUPE_RETENTION: "7d" }, script: { ann: ["Old reply", "New reply"] } });
  await world.call("team_remember", { text: "Old fact" });
  await world.call("decision_create", { type: "process", title: "Old", content: "Old decision" });
  await world.post("Old");
  await world.turn("ann");
  world.clock.advance("6d");
  await world.post("New");
  await world.turn("ann", 2);
  const firstEvent = async () => {
    const stop = new AbortController();
    const stream = eventsFrom(world.url, { query: `?after=0&project_id=${TEAM}`, signal: stop.signal });
    await stream.next();
    return (await stream.next().finally(() => stop.abort())).value;
  };
  expect(await firstEvent()).toMatchObject({ type: "team.created" });

  world.clock.advance("2d");

  await expect.poll(async () => (await world.turn("ann")).steps, { timeout: 20_000 }).toEqual([]);
  expect(await firstEvent()).toMatchObject({ data: { text: "New" } });
  expect(await world.turn("ann")).toMatchObject({ inputTokens: 100 });
  expect((await world.turn("ann", 2)).steps).toHaveLength(2);
  expect((await world.feed()).map(({ text }) => text)).toEqual(expect.arrayContaining(["Old", "Old reply"]));
  expect((await world.call("team_recall", { query: "fact" })).items).toHaveLength(1);
  expect((await world.call("decision_list")).items).toHaveLength(1);
});
