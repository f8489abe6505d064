// 200 members in 20 teams, with a model that takes a second. Each is sent its next mail while the model thinks, so the
// ideal is 200 turns a second. The model, the client, the hosts and PostgreSQL all share this machine.

import { setTimeout as sleep } from "node:timers/promises";
import { binaries, startPostgres } from "../test/support/postgres.js";
import { MESSAGE } from "./support/instant-model.js";
import { note, verdict } from "./support/measure.js";
import { freshEnvironment } from "./support/places.js";
import { castTeams, serve } from "./support/serving.js";
import { wireModel } from "./support/wire-model.js";

const [WARM_UP_MS, MEASURED_MS] = [15_000, 15_000];

async function shareOfIdeal(size, TROUPE_DATABASE_URL) {
  let [posts, isOver] = [0, false];
  const post = (member) => hosts[posts++ % size].call("team_post", { ...member, text: MESSAGE });
  const model = await wireModel(async (_, member) => {
    await Promise.all([sleep(1000), isOver || post(member)]);
    return { content: "Noted." };
  });
  const hosts = await Promise.all(
    Array.from({ length: size }, () => serve(freshEnvironment({ ...model, TROUPE_DATABASE_URL }))),
  );
  const members = await castTeams(hosts[0].call, 20, 10);

  await Promise.all(members.map((member, index) => sleep(index * 5).then(() => post(member))));
  const from = Date.now() + WARM_UP_MS;
  await sleep(WARM_UP_MS + MEASURED_MS);
  isOver = true;
  await sleep(2000);

  let completed = 0;
  for (const { project_id, to: member_name } of members) {
    const { items } = await hosts[0].call("turn_list", { project_id, member_name, limit: 500 });
    const isMeasured = (time) => time >= from && time < from + MEASURED_MS;
    completed += items.filter(
      ({ status, endedAt }) => status === "completed" && isMeasured(Date.parse(endedAt)),
    ).length;
  }
  await Promise.all(hosts.map((host) => host.stop()));
  note({ turns: { "a second": (completed * 1000) / MEASURED_MS } });
  return (completed * 1000) / MEASURED_MS / members.length;
}

const wanted = (name) => !process.argv[2] || process.argv[2] === name;
if (wanted("sqlite")) verdict("Share of the ideal turn rate, on SQLite", await shareOfIdeal(1), { atLeast: 0.9 });
for (const size of [1, 3].filter((count) => wanted(`postgres${count}`))) {
  if (!binaries) throw new Error("PostgreSQL is not installed. .ci/run shows how to get it.");
  const postgres = await startPostgres({ durable: true });
  const share = await shareOfIdeal(size, `${postgres.url}/postgres`).finally(postgres.remove);
  verdict(`Share of the ideal turn rate, on PostgreSQL with ${size} host${size > 1 ? "s" : ""}`, share, {
    atLeast: 0.9,
  });
}
