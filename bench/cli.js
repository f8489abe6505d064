// How long `troupe team status` takes with the host running, beside a Node that does nothing.

import { execFileSync } from "node:child_process";
import { note, race, verdict } from "./support/measure.js";
import { freshEnvironment } from "./support/places.js";
import { castTeams, MAIN, serve } from "./support/serving.js";

const env = freshEnvironment();
const host = await serve(env);
for (const member of await castTeams(host.call, 1, 8, { backend: "external" }))
  await host.call("team_post", { ...member, text: "Hello" });

const node =
  (...args) =>
  () =>
    execFileSync(process.execPath, args, { env });
const ms = await race({ status: node(MAIN, "team", "status", "t0"), nothing: node("-e", "0") }, Array(5).fill());
await host.stop();

note({ ms });
verdict("troupe team status, over node -e 0", ms.status / ms.nothing, { atMost: 5 });
