import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { processesIn } from "../support/coding-agents.ts";
import { withFullDisk } from "./full-disk.ts";

/** Short, so that a campaign has many takeovers, and a freeze or a silence can outlast it. */
export const LEASE_MS = 3000;

/** How long a blow waits for the moment that it is aimed at. A member's backoff alone can last 81 seconds. */
const AIM_MS = 120_000;

async function until(isSo, patience) {
  for (const deadline = Date.now() + patience; !(await isSo()) && Date.now() < deadline; ) await sleep(20);
  return isSo();
}

/** A promise that is kept when its `open` is called. */
function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

/** The faults that these targets allow. `dealt` counts them, and `struck` is what the checker needs to know of them. */
export function blowsAgainst(targets, random) {
  const { hosts, model, postgres, coders, codersWorkspace, network, workload, select, patience } = targets;
  const dealt = {
    ...{ kills: 0, killsOfClis: 0, killsOfPublishers: 0, freezes: 0, drains: 0, databaseRestarts: 0 },
    ...{ fullDisks: 0, failedWrites: 0, stalls: 0, connectionsStalled: 0, silences: 0, connectionsSilenced: 0 },
  };
  const struck = { clis: [], recoveries: [] };

  // A CLI that has outlived its host is answered at last, so that it ends before its HOME is removed.
  const runEnded = gate();
  onTestFinished(async () => {
    runEnded.open();
    await until(async () => !(await processesIn(codersWorkspace)), 10_000);
  });

  /** The first outlasts a lease, the second does not, and so on. */
  const outage = (count) => LEASE_MS * (count % 2 ? random.between(1.5, 2) : random.between(0.1, 1));

  async function restart(host, signal) {
    await host.stop(signal);
    await host.start();
  }

  /** Most blows wait until the model is being called. On a slow machine they would otherwise all land on a host's start. */
  async function waitForWork() {
    const { calls } = model;
    await until(() => model.calls > calls, random() < 0.8 ? 5000 : 0);
    await sleep(random.between(0, 1500));
    await Promise.all(hosts.filter(({ url }) => !url).map((host) => host.start()));
  }

  async function kill() {
    dealt.kills++;
    await restart(random.pick(hosts), "SIGKILL");
  }

  async function drain() {
    dealt.drains++;
    await restart(random.pick(hosts), "SIGTERM");
  }

  async function restartDatabase() {
    await postgres.stop(++dealt.databaseRestarts % 2 ? "immediate" : "fast");
    await sleep(random.between(0, LEASE_MS));
    await postgres.start();
  }

  /** A host that does not get over a fault by itself is noted and replaced, so that the run can go on. */
  async function awaitRecovery(host, fault) {
    const tookWrites = await workload.takesWrites(host, Math.min(patience, 60_000));
    struck.recoveries.push({ fault, tookWrites });
    if (!tookWrites) await restart(host, "SIGKILL");
  }

  /** The hosts share a disk. Every second time it has a little room, so that some writes pass and some stop half-way. */
  async function fillDisk() {
    const size = ++dealt.fullDisks % 2 ? 0 : Math.round(2 ** random.between(6, 22));
    const failedWrites = () => hosts.reduce((sum, host) => sum + host.failedWrites, 0);
    const pids = hosts.map(({ pid }) => pid);
    await withFullDisk(pids, size, async () => {
      await until(() => failedWrites() > dealt.failedWrites, size === 0 ? 30_000 : 0);
      await sleep(random.between(500, LEASE_MS));
    });
    for (const host of hosts) await awaitRecovery(host, "a full disk");
    dealt.failedWrites = failedWrites();
  }

  async function stall() {
    const [host, time] = [random.pick(hosts), outage(++dealt.stalls)];
    dealt.connectionsStalled += await host.relay.stall(() => sleep(time));
    await awaitRecovery(host, "a passing silence");
  }

  /** Every second time only the answers are lost, so that the database commits what the host never hears of. */
  async function silence() {
    const host = random.pick(hosts);
    dealt.connectionsSilenced += host.relay.silence({ answersOnly: ++dealt.silences % 2 === 0 });
    await awaitRecovery(host, "a lasting silence");
  }

  /** The host that a row of this table names. On SQLite there is only one. */
  async function hostOf(table, where) {
    if (!postgres) return hosts[0];
    const [row] = await select(`select pid from hosts where id in (select host_id from ${table} where ${where})`);
    return hosts.find(({ pid }) => pid === Number(row?.pid));
  }

  /** Kills a host while its CLI waits for the model. No reply comes, so a CLI that outlived its host would stay to be found. */
  async function killCli(member) {
    const cli = { member, hasHungUp: false };
    let isWaiting = false;
    model.intercept(member, async ({ closed }) => {
      isWaiting = true;
      await Promise.race([closed, runEnded]);
      cli.hasHungUp = true;
      return "Done.";
    });
    await until(() => isWaiting, AIM_MS);
    model.intercept(member, undefined);
    const [turn] = await select(
      `select id from turns where member = '${member}' and ended_at is null order by id desc`,
    );
    const host = isWaiting && turn && (await hostOf("turns", `id = '${turn.id}'`));
    // If the turn has ended by itself meanwhile, the next is waited for.
    if (isWaiting && (!host || cli.hasHungUp)) return killCli(member);
    if (!host) return;
    dealt.killsOfClis++;
    struck.clis.push(Object.assign(cli, { turnId: turn.id }));
    await restart(host, "SIGKILL");
  }

  /** Kills the host that polls the forge when that has opened a pull request, and before the host hears of it. */
  async function killPublisher() {
    const killed = gate();
    let isOpened = false;
    void network.losesAnswerTo(/^POST .*\/pulls$/, () => {
      isOpened = true;
      return killed;
    });
    workload.graphs.beginPublishing();
    const host = (await until(() => isOpened, AIM_MS)) && (await hostOf("leases", "name like 'forge:%'"));
    if (host) dealt.killsOfPublishers++;
    if (host) await restart(host, "SIGKILL");
    killed.open();
  }

  const blows = {
    ...{ waitForWork, kill, drain },
    freeze: () => random.pick(hosts).freeze(outage(++dealt.freezes)),
    aimedKills: [...coders.map((member) => () => killCli(member)), ...(network ? [killPublisher] : [])],
    ...(postgres && { restartDatabase, stall, silence }),
    ...(targets.withFullDisks && { fillDisk }),
  };
  return { blows, dealt, struck };
}
