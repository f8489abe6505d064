// What the common reads cost over HTTP at 1,000,000 messages and at 10,000. The first 1,000 of each store are posted, and
// the rest are copies of those rows, made in SQL. Nobody has read any of it, so every delivery is still waiting.

import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { MESSAGE } from "./support/instant-model.js";
import { note, race, verdict } from "./support/measure.js";
import { freshEnvironment } from "./support/places.js";
import { castTeams, serve } from "./support/serving.js";

const POSTED = 1000;
const project_id = "t0";

async function hostWith(messages) {
  const env = freshEnvironment();
  const { call, stop } = await serve(env);
  const members = await castTeams(call, 1, 8, { backend: "external" });
  for (let index = 0; index < 200; index++) await call("task_create", { project_id, subject: `Task ${index}` });
  // The last member is written to only at the very start, which is the worst case for a feed of its messages.
  for (let index = 0; index < POSTED; index++)
    await call("team_post", { ...members[index < 10 ? 7 : index % 7], text: MESSAGE, topic: `topic ${index % 20}` });
  await stop();

  const database = new DatabaseSync(join(env.TROUPE_HOME, "troupe.sqlite3"));
  const copies = `with recursive copies (n) as (select 1 union all select n + 1 from copies where n < ${messages / POSTED - 1})`;
  database.exec(`
    ${copies} insert into messages (id, team_id, seq, kind, topic, sender, recipient, text, chain, created_at)
      select 'msg_z' || (1e7 + n * ${POSTED} + seq), team_id, n * ${POSTED} + seq, kind, topic, sender, replace(recipient, 'm7', 'm0'), text, chain, created_at
      from copies cross join (select * from messages);
    ${copies} insert into deliveries select team_id, replace(member, 'm7', 'm0'), n * ${POSTED} + seq, mode from copies cross join (select * from deliveries);
    update teams set last_seq = (select max(seq) from messages)`);
  if (database.prepare("select count(*) as count from messages").get().count !== messages)
    throw new Error("The store is not full");
  database.close();
  return serve(env);
}

const [small, large] = [await hostWith(10_000), await hostWith(1_000_000)];
const reads = {
  "The latest feed page": ["team_feed", { latest: true }],
  "A topic's feed page": ["team_feed", { latest: true, topic: "topic 3" }],
  "A quiet member's feed page": ["team_feed", { latest: true, member: "m7" }],
  Status: ["team_status"],
  "The task list": ["task_list"],
};
for (const [what, [name, input]] of Object.entries(reads)) {
  const read = (host) => () => host.call(name, { project_id, ...input });
  const ms = await race({ small: read(small), large: read(large) }, Array(40).fill());
  note({ ms });
  verdict(`${what} at 1,000,000 messages, over 10,000`, ms.large / ms.small, { atMost: 2 });
}
await Promise.all([small.stop(), large.stop()]);
