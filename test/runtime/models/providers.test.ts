import { createRequire } from "node:module";
import { expect } from "vitest";
import { outboundFetch } from "../../../src/core/outbound.ts";
import { test } from "../../support/places.ts";
import { startProxy } from "../../support/proxy.ts";
import { MODEL_KEY, pause, scriptedModel } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const offered = async (world) => (await world.call("host_get")).choices.map(({ model }) => model).filter(Boolean);

test("the models on offer are those that each provider lists, or else the suggested ones", async () => {
  const world = await startWorld({ env: { OLLAMA_HOST: "", TROUPE_MODEL_URL: "", OPENAI_API_KEY: "" } });
  world.model.listed = ["gemini-9-embedding", "gemini-9", "claude-opus-5-5"];
  expect(await offered(world)).toEqual(["anthropic/claude-opus-5-5", "anthropic/gemini-9", "google/gemini-9"]);

  const silent = await startWorld({ env: { OLLAMA_HOST: "", TROUPE_MODEL_URL: "" } });
  expect(await offered(silent)).toEqual(expect.arrayContaining(["anthropic/claude-sonnet-5-5", "openai/gpt-6.1-sol"]));
});

test.each([
  ["anthropic", { status: 404, error: "model: retired" }],
  ["compatible", { status: 400, error: "retired is not a valid model ID" }],
  ["ollama", { status: 404, error: "model 'retired' not found" }],
])("on %s, an unknown model's error names some that exist", async (provider, reply) => {
  const world = await startWorld({ team: { model_id: `${provider}/retired` }, script: { ann: [reply] } });
  world.model.listed = ["one", "two"];
  await world.post("Go");
  expect((await world.state("ann", "parked")).detail).toContain(`Other models: ${provider}/one, ${provider}/two.`);
});

test("Bedrock takes an access key as well as its own kind of key", async () => {
  const env = { AWS_BEARER_TOKEN_BEDROCK: "", AWS_ACCESS_KEY_ID: MODEL_KEY, AWS_SECRET_ACCESS_KEY: "dummy-secret" };
  const world = await startWorld({
    env,
    team: { model_id: "bedrock/anthropic.claude-scripted" },
    script: { ann: ["Here"] },
  });
  await world.post("Go");
  await world.message("Here");
  expect(world.model.requests[0].body.system.at(-1)).toEqual({ cachePoint: { type: "default" } });
});

test("models, their lists, peers, Telegram and traces are all reached through the proxy", async () => {
  const proxy = await startProxy();
  const env = ({ url }) => {
    const at = (name) => url.replace("127.0.0.1", `${name}.invalid`);
    return {
      HTTP_PROXY: proxy.url,
      TROUPE_MODEL_URL: `${at("model")}/v1`,
      OPENAI_BASE_URL: `${at("list")}/v1`,
      OLLAMA_HOST: at("ollama"),
      OTEL_EXPORTER_OTLP_ENDPOINT: at("traces"),
      TROUPE_TELEGRAM_API: at("telegram"),
      TROUPE_TELEGRAM_TOKEN: "1:dummy",
      TROUPE_LOG: "silent",
    };
  };
  const world = await startWorld({ env, script: { ann: ["Here"] } });
  await world.post("Go");
  await world.message("Here");
  await world.call("host_get");
  const peer = world.model.url.replace("127.0.0.1", "peer.invalid");
  await world.call("peer_join", { name: "far", invitation: `${peer}/#code`, allow_http: true }).catch(() => {});
  await world.stop();
  const names = ["list", "model", "ollama", "peer", "telegram", "traces"];
  expect([...new Set(proxy.hosts)].sort()).toEqual(names.map((name) => `${name}.invalid`));
});

test("a server gets more than 300 seconds to start answering", async () => {
  const model = await scriptedModel();
  const [ours, usual] = [pause(), pause()];
  model.script({ ours: [ours], usual: [usual] });
  const ask = (fetch, name) =>
    fetch(`${model.url}/v1/chat/completions`, {
      method: "POST",
      body: JSON.stringify({ messages: [{ role: "user", content: `You are ${name}, a member of the team` }] }),
    }).then(
      ({ status }) => status,
      (error) => error.cause.code,
    );
  const undici = await import("undici");
  const plain = (url, init) => undici.fetch(url, { ...init, dispatcher: new undici.Agent() });
  const answers = [ask(outboundFetch({}), "ours"), ask(plain, "usual")];
  await Promise.all([ours.reached, usual.reached]);

  // Undici keeps a clock of its own for these timeouts.
  const timers = createRequire(import.meta.url)("undici/lib/util/timers.js");
  for (const milliseconds of [0, 400_000]) timers.tick(milliseconds);
  expect(await answers[1]).toBe("UND_ERR_HEADERS_TIMEOUT");
  ours.release("Here");
  expect(await answers[0]).toBe(200);
});

test("setting a budget in dollars says which models have no price", async () => {
  const world = await startWorld({ team: { backend: "codex" } });
  await world.call("team_member_add", { name: "ann", backend: "native", model_id: "anthropic/claude-sonnet-5-5" });
  const warnings = async (more) => (await world.call("budget_set", { dollars: 5, ...more })).warnings;
  expect(await warnings()).toEqual([expect.stringMatching(/gpt-6\.3-astra, Codex's default.*troupe price.*--tokens/)]);
  expect(await warnings({ member_name: "ann" })).toEqual([]);
  await world.call("price_set", { model_id: "openai/gpt-6.3-astra", input: 1, output: 2 });
  expect(await warnings()).toEqual([]);
});
