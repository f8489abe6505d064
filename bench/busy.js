// 200 members in 20 teams, with a model that takes a second, so the ideal is 200 turns a second. The model, the client, the hosts
// and PostgreSQL all share this machine.

import { busyMembers, withPostgres } from "./support/busy-members.js";
import { verdict } from "./support/measure.js";

const shareWith = async (hosts, env) =>
  (await busyMembers({ teams: 20, hosts, modelMs: 1000, measuredMs: 15_000, env })).share;

const wanted = (name) => !process.argv[2] || process.argv[2] === name;
if (wanted("sqlite")) verdict("Share of the ideal turn rate, on SQLite", await shareWith(1), { atLeast: 0.9 });
for (const hosts of [1, 3].filter((count) => wanted(`postgres${count}`))) {
  const share = await withPostgres((env) => shareWith(hosts, env));
  verdict(`Share of the ideal turn rate, on PostgreSQL with ${hosts} host${hosts > 1 ? "s" : ""}`, share, {
    atLeast: 0.6,
  });
}
