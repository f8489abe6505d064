import { expect, onTestFinished } from "vitest";
import { Queue } from "../../src/store/postgres/queue.ts";
import { freshEnvironment, test } from "../support/places.ts";
import { query } from "../support/postgres.js";

/** The sequence counts the refusals, since it is not rolled back with them. */
const REFUSE_TO_COMPLETE = `
  create sequence refusals;
  create function refuse() returns trigger language plpgsql as
    'begin perform nextval(''refusals''); raise ''no''; end';
  create trigger refuse before delete on graphile_worker._private_jobs
    for each row when (old.payload ->> 'teamId' = 'a') execute function refuse()`;

/** Workers with a job each in hand. `finish` ends these one by one, and the first cannot be recorded as done. */
async function workersInTrouble() {
  const { TROUPE_DATABASE_URL: url } = await freshEnvironment();
  const timeouts = { idle_in_transaction_session_timeout: 0 };
  const queue = new Queue({ connectionString: url, connectionTimeoutMillis: 20_000, timeouts }, "host");
  onTestFinished(() => queue.close());
  const inHand = new Map();
  const workers = await queue.work(["tend"], ({ teamId }) => new Promise((done) => inHand.set(teamId, done)));
  await query(url, REFUSE_TO_COMPLETE);
  for (const team of ["a", "b", "c", "d"])
    await query(url, `select graphile_worker.add_job('tend', '{"teamId": "${team}"}')`);
  const eventually = (look) => expect.poll(look, { timeout: 20_000 });
  const count = async (rows) => (await query(url, `select from ${rows}`)).rowCount;
  await eventually(() => inHand.size).toBe(4);

  async function finish() {
    inHand.get("a")();
    await eventually(() => count("refusals where is_called")).toBe(1);
    for (const [index, team] of ["b", "c", "d"].entries()) {
      inHand.get(team)();
      await eventually(() => count("graphile_worker.jobs")).toBe(3 - index);
    }
  }
  return { workers, finish };
}

test("workers that give up because a job could not be recorded say so, and can be replaced", async () => {
  const { workers, finish } = await workersInTrouble();
  await finish();
  expect(workers.isAlive).toBe(false);
  await workers.stop();
});

test("workers stop though a job could not be recorded while they were stopping", async () => {
  const { workers, finish } = await workersInTrouble();
  const stopped = workers.stop();
  await finish();
  await stopped;
  expect(workers.isAlive).toBe(false);
});
