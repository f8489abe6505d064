// A message's hop from one member to another, beside LangGraph.js. Each run is a process of its own, and they take turns.

import { execaNode } from "execa";
import { median, note, verdict } from "./support/measure.js";

async function run(file, hops, ...flags) {
  const env = { PATH: process.env.PATH };
  return JSON.parse(
    (await execaNode(new URL(file, import.meta.url), [String(hops), ...flags], { env, extendEnv: false })).stdout,
  );
}

const runs = { troupe: [], langgraph: [] };
for (let pass = 0; pass < 3; pass++) {
  runs.troupe.push(await run("support/troupe-hops.js", 1000));
  runs.langgraph.push(await run("peers/langgraph-hops.js", 1000));
}
const [troupe, langgraph] = Object.values(runs).map((each) => ({
  ms: median(each.map(({ ms }) => ms)),
  MB: median(each.map(({ bytes }) => bytes)) / 1e6,
}));
const long = await run("support/troupe-hops.js", 10_000);

const { statements, commits } = await run("support/troupe-hops.js", 200, "count");

note({ troupe, langgraph, "troupe at 10,000": { ms: long.ms, MB: long.bytes / 1e6 } });
verdict("Statements a hop, with those that begin and commit", Math.round(statements), { atMost: 40 });
verdict("Synced commits a hop", Number(commits.toFixed(1)), { atMost: 2 });
verdict("A hop, times faster than LangGraph.js", langgraph.ms / troupe.ms, { atLeast: 3 });
verdict("Disk, times less than LangGraph.js", langgraph.MB / troupe.MB, { atLeast: 30 });
verdict("A hop at 10,000, over one at 1,000", long.ms / troupe.ms, { atMost: 1.3 });
