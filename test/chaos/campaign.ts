import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { onTestFinished } from "vitest";
import { OWNER_TOKEN } from "../support/api.ts";
import { MAIN } from "../support/built.ts";
import { agentEnvironment } from "../support/coding-agents.ts";
import { cloneOn } from "../support/forges/connected.ts";
import { folder, repository } from "../support/places.ts";
import { query, startPostgres } from "../support/postgres.js";
import { SEED, seeded } from "../support/random.js";
import { blowsAgainst, LEASE_MS } from "./blows.ts";
import { check } from "./checker.ts";
import { startFleet } from "./fleet.ts";
import { CODERS, moodyModel } from "./moody-model.ts";
import { strike } from "./rota.ts";
import { prepareWorkload } from "./workload.ts";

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
export async function campaign({ engine, kills, main = MAIN, patience = 180_000, ...parts }) {
  const random = seeded(SEED);
  const postgres = engine === "postgres" ? await startPostgres({ durable: true }) : undefined;
  onTestFinished(() => postgres?.remove());
  const databaseUrl = postgres && `${postgres.url}/postgres`;
  // How long the members' command sleeps. Its digits pick it out among the machine's processes.
  const marker = `1.${randomInt(1e7, 1e8)}`;
  const forge = parts.newRepository ? await parts.newRepository() : undefined;
  const { workspace, network } = forge ? await cloneOn(forge, {}) : { workspace: repository() };
  const codersWorkspace = repository();
  const coders = parts.withClis ? Object.keys(CODERS) : [];
  const model = await moodyModel(random.fork(), marker, coders);
  const env = {
    ...model.env,
    PATH: process.env.PATH,
    ...(parts.withClis ? agentEnvironment(model) : { HOME: folder() }),
    FORGE_TOKEN: forge?.token,
    TROUPE_WORKTREES: folder(),
    TROUPE_TOKEN: OWNER_TOKEN,
    TROUPE_LEASE: `${LEASE_MS}ms`,
    TROUPE_DRAIN_TIMEOUT: "1s",
    TROUPE_CONTEXT_TOKENS: "16000",
    TROUPE_LOG: "warn",
    TROUPE_DATABASE_URL: databaseUrl,
  };
  const fleet = await startFleet(main, env, postgres ? 3 : 1, random.fork());
  const { hosts } = fleet;
  const workload = await prepareWorkload(fleet, { workspace, codersWorkspace, marker, coders, forge });
  const { told, run, tidyUp, isAtRest } = workload;
  const select = async (statement) =>
    postgres ? (await query(databaseUrl, statement)).rows : selectFrom(hosts[0].home, statement);
  const targets = { hosts, model, postgres, coders, codersWorkspace, network, withFullDisks: parts.withFullDisks };
  const { blows, dealt, struck } = blowsAgainst({ ...targets, workload, select, patience }, random.fork());

  let isOver = false;
  const striking = strike(blows, kills).finally(() => {
    isOver = true;
    model.isCalm = true;
  });
  await Promise.all([striking, run(random.fork(), () => isOver)]);

  await tidyUp();
  const evidence = {
    select,
    told,
    seen: model.seen,
    struck,
    workspace,
    codersWorkspace,
    forge,
    marker,
    hosts,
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

  const tally = async (table, column, where = "true") =>
    Object.fromEntries(
      (await select(`select ${column} as name, count(*) as n from ${table} where ${where} group by 1`)).map(
        ({ name, n }) => [name, Number(n)],
      ),
    );
  const acknowledged = Object.fromEntries(
    Object.entries(told).map(([kind, items]) => [kind, items.filter((item) => item.isAcknowledged !== false).length]),
  );
  const turnsOn = async (backend) => [backend, await tally("turns", "status", `backend = '${backend}'`)];
  const stored = {
    turns: await tally("turns", "status"),
    cliTurns: Object.fromEntries(await Promise.all(Object.values(CODERS).map(turnsOn))),
    asks: await tally("asks", "status"),
    attempts: await tally("attempts", "stage"),
    graphs: await tally("graphs", "status"),
    pullRequests: await tally("forge_jobs", "stage", "pull is not null"),
  };
  console.log(JSON.stringify({ engine, seed: SEED, dealt, model: model.mishaps, acknowledged, stored, findings }));
  return { findings, dealt, acknowledged, stored };
}
