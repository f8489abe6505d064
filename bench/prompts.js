// What a native member's requests cost, as they go over the wire. It has a workspace, and is not in
// a graph. Over 50 turns it is sent mail, calls a tool on every other turn, and gains a memory on every fifth.

import { MESSAGE } from "./support/instant-model.js";
import { note, verdict } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";
import { serve } from "./support/serving.js";
import { wireModel } from "./support/wire-model.js";

const bodies = [];
let [turn, endTurn] = [0];
const model = await wireModel((body) => {
  bodies.push(JSON.parse(body));
  if (turn % 2 && bodies.at(-1).messages.at(-1).role !== "tool") return { tool: "find_files", input: {} };
  endTurn();
  return { content: MESSAGE };
});

const { call, stop } = await serve(freshEnvironment(model));
const { id: project_id } = await call("team_create", {
  name: "bench",
  workspace: scratchFolder(),
  permission: "edits",
  auto_review: false,
});
for (const name of ["ann", "bob", "cyd"])
  await call("team_member_add", { project_id, name, role_id: "backend-engineer" });
const { content: charter } = await call("team_member_get_charter", { project_id, member_name: "ann" });
for (; turn < 50; turn++) {
  if (turn % 5 === 4)
    await call("memory_record", {
      project_id,
      agent_name: "ann",
      type: "core_context",
      content: `Fact ${turn}: ${MESSAGE}`,
    });
  const ended = new Promise((resolve) => {
    endTurn = resolve;
  });
  await Promise.all([call("team_post", { project_id, to: "ann", text: MESSAGE }), ended]);
}
await stop();

// A provider reads the tools before the messages, whatever their order in the JSON.
const requests = bodies.map(({ tools, messages }) => Buffer.from(JSON.stringify([tools, messages])));
const repeated = requests.map((request, index) =>
  Math.max(
    request.findIndex((byte, at) => byte !== requests[index - 1]?.[at]),
    0,
  ),
);
const sum = (values) => values.reduce((total, value) => total + value, 0);

note({ first: { tools: bodies[0].tools.length }, all: { requests: requests.length } });
verdict(
  "Characters in the first request, charter aside",
  JSON.stringify(bodies[0]).length - JSON.stringify(charter).length,
  { atMost: 8000 },
);
verdict(
  "Share of bytes that repeat the last request's prefix",
  sum(repeated) / sum(requests.map(({ length }) => length)),
  { atLeast: 0.95 },
);
