// 1,000 idle members in 100 teams, beside a bare Hono server, and then 20,000 turns among them. Linux only.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "undici";
import { freePort } from "../test/support/ports.js";
import { MESSAGE } from "./support/instant-model.js";
import { note, verdict } from "./support/measure.js";
import { freshEnvironment } from "./support/places.js";
import { castTeams, serve, serverProcess } from "./support/serving.js";
import { wireModel } from "./support/wire-model.js";

const BARE = `
  import { serve } from "@hono/node-server";
  import { Hono } from "hono";
  const app = new Hono().get("/", (context) => context.text("ok"));
  serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(port));`;

const childrenOf = (pid) =>
  readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
  );

/** The heap that is in use after a full collection, read through the host's inspector. */
async function liveHeapMiB(port) {
  const [{ webSocketDebuggerUrl }] = await (await fetch(`http://127.0.0.1:${port}/json`)).json();
  const socket = new WebSocket(webSocketDebuggerUrl);
  await once(socket, "open");
  const ask = async (method) => {
    socket.send(JSON.stringify({ id: 1, method }));
    return JSON.parse((await once(socket, "message"))[0].data).result;
  };
  await ask("HeapProfiler.collectGarbage");
  const { usedSize } = await ask("Runtime.getHeapUsage");
  socket.close();
  return usedSize / 2 ** 20;
}

let modelCalls = 0;
const called = new Map();
const model = await wireModel((_, { project_id, to }) => {
  modelCalls++;
  called.get(`${project_id}/${to}`)?.();
  return { content: "Noted." };
});
const env = freshEnvironment(model);
const first = await serve(env);
const members = await castTeams(first.call, 100, 10);
await first.stop();

const [idle, bare] = [await serve(env), await serverProcess(["--input-type=module", "-e", BARE], { PATH: env.PATH })];
let children = 0;
for (let look = 0; look < 300; look++) children += childrenOf(await sleep(100, idle.pid)).length;
const MiB = { troupe: idle.residentMiB(), bare: bare.residentMiB() };
await Promise.all([idle.stop(), bare.stop()]);
note({ "resident MiB": MiB });
verdict("Model calls in 30 idle seconds", modelCalls, { atMost: 0 });
verdict("Child processes seen", children, { atMost: 0 });
verdict("Memory, over a bare Hono server's", MiB.troupe / MiB.bare, { atMost: 3 });

const port = await freePort();
const host = await serve(env, [`--inspect=127.0.0.1:${port}`, "--inspect-publish-uid=http"]);
const samples = {};
for (let round = 1; round <= 20; round++) {
  const queue = members.values();
  const wakeEach = async () => {
    for (const member of queue) {
      const turn = new Promise((resolve) => called.set(`${member.project_id}/${member.to}`, resolve));
      await Promise.all([host.call("team_post", { ...member, text: MESSAGE }), turn]);
    }
  };
  await Promise.all(Array.from({ length: 16 }, wakeEach));
  if (round % 5 === 0)
    samples[`${modelCalls} turns`] = {
      resident: await sleep(1000).then(host.residentMiB),
      heap: await liveHeapMiB(port),
    };
}
await host.stop();

const [warm, , , last] = Object.values(samples);
note(samples);
// "No growth" needs a margin for noise. A leak of 200 bytes a turn would exceed this one.
verdict("Live heap after 20,000 turns, over after 5,000", last.heap / warm.heap, { atMost: 1.05 });
verdict("Resident memory after 20,000 turns, over after 5,000", last.resident / warm.resident, { atMost: 1.05 });
