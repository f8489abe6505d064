// 32 HTTP clients post to one team, each to a member whom it wakes, beside bare one-row commits on the same disk.

import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { MESSAGE } from "./support/instant-model.js";
import { median, note, verdict } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";
import { castTeams, serve } from "./support/serving.js";

const PASS_MS = 3000;

async function rateOf(clients, work) {
  const start = performance.now();
  let count = 0;
  const client = async () => {
    while (performance.now() - start < PASS_MS) await work(count++);
  };
  await Promise.all(Array.from({ length: clients }, client));
  return (count * 1000) / (performance.now() - start);
}

const bare = new DatabaseSync(join(scratchFolder(), "bare.sqlite3"));
bare.exec(
  "pragma journal_mode = WAL; pragma synchronous = FULL; create table rows (id integer primary key, text text)",
);
const insert = bare.prepare("insert into rows (text) values (?)");

const host = await serve(freshEnvironment());
const members = await castTeams(host.call, 1, 4, { backend: "external" });
const post = (count) => host.call("team_post", { ...members[count % 4], text: MESSAGE });
await rateOf(32, post);

const rates = { posts: [], commits: [] };
for (let pass = 0; pass < 3; pass++) {
  rates.posts.push(await rateOf(32, post));
  rates.commits.push(await rateOf(1, () => insert.run(MESSAGE)));
}
await host.stop();

const [posts, commits] = Object.values(rates).map(median);
note({ "a second": { posts, commits } });
verdict("Posts, as a share of bare commits", posts / commits, { atLeast: 0.25 });
