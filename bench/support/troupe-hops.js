// Two native members pass a message back and forth with message_teammate. Usage: node troupe-hops.js HOPS [count]

import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { startHost } from "#built/host.js";
import { SqliteDriver } from "#built/store/sqlite/driver.js";
import { OpenAICompatibleChatLanguageModel } from "#built/vendor/ai-sdk-openai-compatible.js";
import { instantModel, MESSAGE } from "./instant-model.js";
import { bytesIn, freshEnvironment } from "./places.js";
import { clientOf } from "./serving.js";

const [hops, isCounting] = [Number(process.argv[2]), process.argv[3] === "count"];
let [made, finish] = [0];
const finished = new Promise((resolve) => {
  finish = resolve;
});

const answer = instantModel(({ prompt, tools }) => {
  if (!tools?.length) return { text: "We passed a message back and forth." };
  // After a summary, the result of the call comes in the host's words.
  const { role, content } = prompt.at(-1);
  if (role === "tool" || content[0].text.includes("results-of-your-last-calls")) return { text: "" };
  if (made++ === hops) finish();
  const to = prompt[0].content.startsWith("You are ann") ? "bob" : "ann";
  return made > hops ? { text: "" } : { tool: "message_teammate", input: { to, text: MESSAGE } };
});

/** When counting, replies come one at a time, as a real model's mostly do, so that no two happen to share a commit. */
let lastReply = Promise.resolve();
function answerInTurn(request) {
  lastReply = lastReply.then(() => sleep(30)).then(() => answer(request));
  return lastReply;
}

// The build's own copy of the provider's class is changed from outside, so Troupe runs as it does with any model.
OpenAICompatibleChatLanguageModel.prototype.doStream = isCounting ? answerInTurn : answer;

const env = freshEnvironment({ TROUPE_MODEL: "compatible/instant", TROUPE_MODEL_URL: "http://127.0.0.1:1/v1" });
const host = await startHost({ env, port: 0, hostname: "127.0.0.1" });
const call = clientOf(host.url);
const { id: project_id } = await call("team_create", { name: "bench", topic_budget: 1e6, breaker: 1e6 });
for (const name of ["ann", "bob"]) await call("team_member_add", { project_id, name });
await call("price_set", { model_id: env.TROUPE_MODEL, input: 1, output: 5 });

const counts = { executeQuery: 0, beginTransaction: 0, commitTransaction: 0 };
for (const name of isCounting ? Object.keys(counts) : []) {
  const method = SqliteDriver.prototype[name];
  SqliteDriver.prototype[name] = function (...args) {
    counts[name]++;

    return method.apply(this, args);
  };
}

// Troupe would retry a model that it cannot reach, and the run would never end.
setTimeout(() => assert(made > 0, "The scripted model was not called."), 20_000).unref();

const start = performance.now();
await call("team_post", { project_id, to: "ann", text: MESSAGE });
await finished;
const ms = (performance.now() - start) / hops;
const statements = Object.values(counts).reduce((sum, count) => sum + count) / hops;
const commits = counts.commitTransaction / hops;
const [last] = (await call("team_feed", { project_id, latest: true, limit: 1 })).items;
await host.stop();
if (last.seq !== hops + 1) throw new Error(`${last.seq - 1} hops were made`);
console.log(JSON.stringify({ ms, bytes: bytesIn(env.TROUPE_HOME), statements, commits }));
