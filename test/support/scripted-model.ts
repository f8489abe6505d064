import { once } from "node:events";
import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { whyRefused } from "./provider-rules.ts";
import { protocols } from "./wire-protocols.ts";

export const MODEL_KEY = "dummy-model-key";

/** A scripted reply that calls a tool. A plain string is a reply that ends the turn. */
export const use = (tool, input = {}) => ({ calls: [{ tool, input }] });

/** A scripted step that the test lets go when it chooses. `reached` gives the request once it has come. */
export function pause() {
  const step = (request) => {
    step.arrive(request);
    return step.reply;
  };
  step.reached = new Promise((resolve) => {
    step.arrive = resolve;
  });
  step.reply = new Promise((resolve) => {
    step.release = resolve;
  });
  return step;
}

const helpers = {
  summariser: /^\s*You summarise/,
  title: /You are a title generator/,
  relay: /You relay the operator/,
  caster: /You choose the roles/,
  delegate: /You are doing one job for/,
};

const behindMoreTools = (body) =>
  JSON.parse(/"name":"more_tools","description".*?"enum":(\[.*?\])/.exec(JSON.stringify(body))?.[1] ?? "[]");

/** A script names the tool that it wants. One that is not listed is reached as a model must reach it, unless `byName`. */
const asOffered = ({ listed }, call) =>
  listed.includes(call.tool) || call.unoffered || call.byName
    ? call
    : { ...call, tool: "more_tools", input: { tool: call.tool, arguments_json: JSON.stringify(call.input ?? {}) } };

function describeRequest(protocol, body) {
  const { system, tools: listed, turns } = protocols[protocol].read(body);
  const join = (some) => some.map((turn) => turn.text).join("\n");
  const history = join(turns);
  const member = /You are ([^,\n]+), a member of the team/.exec(system + history)?.[1];
  const [helper] = Object.entries(helpers).find(([, sign]) => sign.test(system + history)) ?? [];
  return {
    protocol,
    body,
    system,
    listed,
    /** Those that are listed, and those that `more_tools` reaches. */
    tools: [...listed, ...behindMoreTools(body)],
    history,
    speaker: helper ?? member,
    /** What has been added since the model last spoke. */
    latest: join(turns.slice(turns.findLastIndex((turn) => turn.role === "assistant") + 1)),
    /** The last id with this prefix in the conversation. */
    id: (prefix) => history.match(new RegExp(`\\b${prefix}_[0-9a-v]{15}`, "g"))?.at(-1),
  };
}

/**
 * The only thing that tests fake: a model, over its providers' real wire protocols. Each member has a list of steps.
 * A step is a reply, or a function from the request to one. A request past the end of a script fails the test, and so
 * does one that the real API would refuse.
 */
export async function scriptedModel() {
  const scripts = new Map();
  const fallbacks = new Map([
    ["title", "A title"],
    ["Scribe", "[no reply]"],
    ["Coordinator", "[no reply]"],
  ]);
  const requests = [];
  const faults = [];
  let serial = 0;
  const state = {
    /** The ids in every provider's list of models. With none, there is no list. */
    listed: undefined,
    ollama: { window: 32_768, loaded: [] },
    refusals: [],
  };
  let expectedRefusal;

  /** What is asked of a server apart from a reply. */
  function lookUp(path, body) {
    const { listed, ollama } = state;
    if (path === "/api/generate") ollama.loaded.push(`${JSON.parse(body).model}:latest`);
    if (path === "/api/generate") return { done_reason: "load" };
    if (path === "/api/ps") return { models: ollama.loaded.map((name) => ({ name, context_length: ollama.window })) };
    if (!listed) return undefined;
    if (path === "/api/tags") return { models: listed.map((name) => ({ name })) };
    if (path === "/v1/models") return { data: listed.map((id) => ({ id })) };
    const models = listed.map((id) => ({ name: `models/${id}`, supportedGenerationMethods: ["generateContent"] }));
    return path === "/v1beta/models" ? { models } : undefined;
  }

  async function replyTo(request) {
    const step = scripts.get(request.speaker)?.shift() ?? fallbacks.get(request.speaker);
    if (step === undefined) throw new Error(`${request.speaker} has no step left for: ${request.latest.slice(0, 600)}`);
    const given = typeof step === "function" ? await step(request) : step;
    const reply = typeof given === "string" ? { text: given } : given;
    const calls = (reply.calls ?? []).map((call) => ({ id: `call_${++serial}`, ...call }));
    for (const { tool, unoffered } of calls) {
      if (request.tools.includes(tool) === Boolean(unoffered))
        throw new Error(`${tool}: ${request.speaker} was offered ${request.tools}`);
    }
    const sent = calls.map((call) => asOffered(request, call));
    return {
      ...reply,
      id: `scripted${++serial}`,
      calls: sent,
      usage: { input: 100, cached: 0, output: 10, ...reply.usage },
    };
  }

  const server = createServer(async (incoming, response) => {
    const name = Object.keys(protocols).find((candidate) => protocols[candidate].path.test(incoming.url.split("?")[0]));
    const body = await readBody(incoming).catch(() => "");
    const found = lookUp(incoming.url.split("?")[0], body);
    if (found) return response.end(JSON.stringify(found));
    if (!name || !body) return response.writeHead(404).end();
    const protocol = protocols[name];
    const refuse = (status, message, headers) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(typeof message === "string" ? protocol.error(message) : message));
    const key = protocol.key(incoming.headers);
    if (key && key !== MODEL_KEY) return refuse(401, `Incorrect API key provided: ${key}`);

    try {
      const request = {
        ...describeRequest(name, JSON.parse(body)),
        key,
        url: incoming.url,
        closed: once(response, "close"),
      };
      const refused = whyRefused(name, request.body);
      if (refused && !expectedRefusal?.test(refused)) throw new Error(`The real API would refuse this: ${refused}`);
      if (refused) return state.refusals.push(refused) && refuse(400, refused);
      requests.push(request);
      const reply = await replyTo(request);
      if (reply.status) return refuse(reply.status, reply.error ?? "Scripted failure", reply.headers);
      response.writeHead(200, { "content-type": "text/event-stream" });
      const events = protocol.stream(reply, request.body).slice(0, reply.cutAfter);
      for (const [index, { event, data }] of events.entries()) {
        if (index === events.length - 1) await reply.endsWhen;
        await reply.beforeEvent?.(data);
        response.write(
          protocol.encode?.({ event, data }) ??
            `${event ? `event: ${event}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`,
        );
      }
      response.end();
    } catch (error) {
      faults.push(error.message);
      console.error(`scripted model: ${error.message}`);
      refuse(400, `The script failed: ${error.message}`);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    mayRefuse(words) {
      expectedRefusal = words;
    },
    url,
    requests,
    requestsOf: (speaker) => requests.filter((request) => request.speaker === speaker),
    script(steps) {
      for (const [speaker, list] of Object.entries(steps))
        scripts.set(speaker, [...(scripts.get(speaker) ?? []), ...list]);
    },
    /** The step to take whenever the member's script is empty. */
    always: (speaker, step) => fallbacks.set(speaker, step),
    /** Points every provider at this server. */
    env: {
      TROUPE_MODEL: "compatible/scripted",
      TROUPE_MODEL_URL: `${url}/v1`,
      OLLAMA_HOST: url,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: MODEL_KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: MODEL_KEY,
      GEMINI_BASE_URL: `${url}/v1beta`,
      GEMINI_API_KEY: MODEL_KEY,
      AWS_REGION: "scripted-1",
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
      AWS_BEARER_TOKEN_BEDROCK: MODEL_KEY,
      GOOGLE_VERTEX_BASE_URL: `${url}/v1`,
      GOOGLE_VERTEX_API_KEY: MODEL_KEY,
      AZURE_BASE_URL: `${url}/v1`,
      AZURE_API_KEY: MODEL_KEY,
    },
  });
}
