import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";
import { OWNER_TOKEN } from "../support/api.ts";
import { MAIN } from "../support/built.ts";
import { folder, repository } from "../support/places.ts";
import { query, startPostgres } from "../support/postgres.js";
import { SEED, seeded } from "../support/random.js";
import { check } from "./checker.ts";
import { startFleet } from "./fleet.ts";
import { moodyModel } from "./moody-model.ts";
import { prepareWorkload } from "./workload.ts";

/** Short, so that a campaign has many takeovers, and a freeze can outlast it. */
const LEASE_MS = 3000;

/** Strikes until there have been this many kills. Among them come a freeze, a SIGTERM and a restart of the database. */
async function strike({ hosts }, model, postgres, kills, random) {
  const dealt = { kills: 0, freezes: 0, drains: 0, databaseRestarts: 0 };
  for (let round = 1; dealt.kills < kills; round++) {
    // Most blows wait until the model is being called. On a slow machine they would otherwise all land on a host's start.
    const [calls, patience] = [model.calls, Date.now() + (random() < 0.8 ? 5000 : 0)];
    while (model.calls === calls && Date.now() < patience) await sleep(20);
    await sleep(random.between(0, 1500));
    await Promise.all(hosts.filter(({ url }) => !url).map((host) => host.start()));
    const host = random.pick(hosts);
    if (round % 6 === 2) {
      dealt.freezes++;
      await host.freeze(LEASE_MS * (dealt.freezes % 2 ? random.between(1.5, 2) : random.between(0.1, 1)));
    } else if (round % 12 === 4 && postgres) {
      await postgres.stop(++dealt.databaseRestarts % 2 ? "immediate" : "fast");
      await sleep(random.between(0, LEASE_MS));
      await postgres.start();
    } else {
      const isKill = round % 24 !== 6;
      if (round % 50 === 1 && round > 1) console.log(`${dealt.kills} of ${kills} kills`);
      dealt[isKill ? "kills" : "drains"]++;
      await host.stop(isKill ? "SIGKILL" : "SIGTERM");
      await host.start();
    }
  }
  return dealt;
}

async function selectFrom(home, statement) {
  const database = new DatabaseSync(`${home}/troupe.sqlite3`, { timeout: 5000 });
  const rows = database
    .prepare(statement)
    .all()
    .map((row) => ({ ...row }));
  database.close();
  return rows;
}

/** The seed fixes every choice of the workload, the model and the faults. How they interleave is up to the machine. */
export async function campaign({ engine, kills, main = MAIN, patience = 180_000 }) {
  const random = seeded(SEED);
  const postgres = engine === "postgres" ? await startPostgres({ durable: true }) : undefined;
  onTestFinished(() => postgres?.remove());
  const databaseUrl = postgres && `${postgres.url}/postgres`;
  // How long the members' command sleeps. Its digits pick it out among the machine's processes.
  const marker = `1.${randomInt(1e7, 1e8)}`;
  const workspace = repository();
  const model = await moodyModel(random.fork(), marker);
  const env = {
    ...model.env,
    PATH: process.env.PATH,
    HOME: folder(),
    TROUPE_WORKTREES: folder(),
    TROUPE_TOKEN: OWNER_TOKEN,
    TROUPE_LEASE: `${LEASE_MS}ms`,
    TROUPE_DRAIN_TIMEOUT: "1s",
    TROUPE_CONTEXT_TOKENS: "16000",
    TROUPE_LOG: "warn",
    TROUPE_DATABASE_URL: databaseUrl,
  };
  const fleet = await startFleet(main, env, postgres ? 3 : 1, random.fork());
  const { told, run, tidyUp, isAtRest } = await prepareWorkload(fleet, { workspace, marker });

  let isOver = false;
  const striking = strike(fleet, model, postgres, kills, random.fork()).finally(() => {
    isOver = true;
    model.isCalm = true;
  });
  const [dealt] = await Promise.all([striking, run(random.fork(), () => isOver)]);

  await tidyUp();
  const select = async (statement) =>
    postgres ? (await query(databaseUrl, statement)).rows : selectFrom(fleet.hosts[0].home, statement);
  const evidence = {
    select,
    told,
    seen: model.seen,
    workspace,
    marker,
    hosts: fleet.hosts.length,
    isPostgres: Boolean(postgres),
  };
  // Only what is left hanging can be put right by waiting, so only that is waited for.
  let findings;
  for (const deadline = Date.now() + patience; !findings; await sleep(500)) {
    const isLate = Date.now() > deadline;
    const found = (await isAtRest()) || isLate ? await check(evidence) : undefined;
    if (found && (!found.loose || isLate)) findings = found;
  }
  if (fleet.faults.length > 0) findings.faults = fleet.faults.slice(0, 5);

  const tally = async (table, column) =>
    Object.fromEntries(
      (await select(`select ${column} as name, count(*) as n from ${table} group by 1`)).map(({ name, n }) => [
        name,
        Number(n),
      ]),
    );
  const acknowledged = Object.fromEntries(
    Object.entries(told).map(([kind, items]) => [kind, items.filter((item) => item.isAcknowledged !== false).length]),
  );
  const stored = {
    turns: await tally("turns", "status"),
    asks: await tally("asks", "status"),
    attempts: await tally("attempts", "stage"),
    graphs: await tally("graphs", "status"),
  };
  console.log(JSON.stringify({ engine, seed: SEED, dealt, model: model.mishaps, acknowledged, stored, findings }));
  return { findings, acknowledged, stored };
}
