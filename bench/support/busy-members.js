import { setTimeout as sleep } from "node:timers/promises";
import { binaries, startPostgres } from "../../test/support/postgres.js";
import { MESSAGE } from "./instant-model.js";
import { note } from "./measure.js";
import { freshEnvironment } from "./places.js";
import { castTeams, serve } from "./serving.js";
import { wireModel } from "./wire-model.js";

export async function withPostgres(work) {
  if (!binaries) throw new Error("PostgreSQL is not installed. .ci/run shows how to get it.");
  const postgres = await startPostgres({ durable: true });
  return work({ TROUPE_DATABASE_URL: `${postgres.url}/postgres` }).finally(postgres.remove);
}

async function turnsCompleted(call, members, from, to) {
  const isMeasured = (time) => time >= from && time < to;
  let completed = 0;
  for (const { project_id, to: member_name } of members) {
    const { items } = await call("turn_list", { project_id, member_name, limit: 500 });
    completed += items.filter((turn) => turn.status === "completed" && isMeasured(Date.parse(turn.endedAt))).length;
  }
  return completed;
}

/**
 * Keeps teams of ten members busy. Each member is sent its next mail while the model thinks, so the ideal is one turn a member
 * in the model's time. Turns are counted for `measuredMs`, after as long a warm-up.
 */
export async function busyMembers({ teams, hosts: size, modelMs, measuredMs, env }) {
  let [posts, isOver] = [0, false];
  const post = (member) => hosts[posts++ % size].call("team_post", { ...member, text: MESSAGE });
  const model = await wireModel(async (_, member) => {
    await Promise.all([sleep(modelMs), isOver || post(member)]);
    return { content: "Noted." };
  });
  const hosts = await Promise.all(Array.from({ length: size }, () => serve(freshEnvironment({ ...model, ...env }))));
  const members = await castTeams(hosts[0].call, teams, 10);

  await Promise.all(members.map((member, index) => sleep((index * modelMs) / members.length).then(() => post(member))));
  const from = Date.now() + measuredMs;
  await sleep(2 * measuredMs);
  isOver = true;
  const peakMiB = Math.max(...hosts.map((host) => host.peakMiB()));
  await sleep(2 * modelMs);

  const completed = await turnsCompleted(hosts[0].call, members, from, from + measuredMs);
  await Promise.all(hosts.map((host) => host.stop()));
  note({ turns: { "a second": (completed * 1000) / measuredMs } });
  return { share: (completed * modelMs) / measuredMs / members.length, peakMiB };
}
