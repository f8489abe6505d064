import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { OWNER_TOKEN } from "../support/api.ts";
import { folder } from "../support/places.ts";
import { startRelay } from "../support/proxy.ts";
import { FULL_DISK } from "./full-disk.ts";

/** What a host's log says when Troupe, and not the database or the campaign, is at fault. */
const FAULT = /^(unexpected error|a turn failed|unhandled rejection)$/;

async function member(main, env, report) {
  const relay = env.TROUPE_DATABASE_URL && (await startRelay(env.TROUPE_DATABASE_URL));
  const own = { ...env, TROUPE_HOME: folder(), TROUPE_DATABASE_URL: relay?.url };
  let child;
  const host = {
    home: own.TROUPE_HOME,
    relay,
    url: undefined,
    pid: undefined,
    /** How often its log has said that the disk took no more. */
    failedWrites: 0,
    async start() {
      const args = [main, "serve", "--port", "0", "--no-open"];
      const started = spawn(process.execPath, args, { env: own, cwd: env.HOME, stdio: ["ignore", "pipe", "pipe"] });
      child = started;
      host.pid = started.pid;
      const complaints = [];
      createInterface(started.stderr).on("line", (line) => {
        if (!line.startsWith("{")) return void complaints.push(line);
        const { msg } = JSON.parse(line);
        const isDisk = FULL_DISK.test(line);
        if (isDisk) host.failedWrites++;
        // A turn that cannot write its files is right to fail, and is tried again.
        if (FAULT.test(msg) && !(isDisk && msg === "a turn failed")) report(line);
      });
      const serving = new Promise((resolve) => {
        createInterface(started.stdout).on(
          "line",
          (line) => line.includes("serving on") && resolve(line.split(" ").at(-1)),
        );
      });
      const ended = once(started, "close").then((how) => {
        if (host.url && !started.killed) report(`A host died by itself (${how}): ${complaints.join("\n")}`);
        if (started.killed && how[0] !== 0 && how[1] !== "SIGKILL")
          report(`A host did not stop cleanly (${how}): ${complaints.join("\n")}`);
        host.url = undefined;
      });
      Object.assign(host, { ended, url: await Promise.race([serving, ended]) });
      if (host.url) return;
      // A host that starts while the database is down says so and exits, and a supervisor would start it again.
      if (!complaints.join().includes("PostgreSQL is unavailable")) throw new Error(complaints.join("\n"));
      await sleep(300);
      await host.start();
    },
    async stop(signal) {
      child?.kill(signal);
      await host.ended;
    },
    async freeze(time) {
      process.kill(child.pid, "SIGSTOP");
      await sleep(time);
      process.kill(child.pid, "SIGCONT");
    },
  };
  onTestFinished(() => host.stop("SIGKILL"));
  return host;
}

/**
 * Real hosts. Each has a state folder of its own, so that the others learn of a death only by its lease, and reaches PostgreSQL
 * through a relay of its own, so that it can be cut off alone.
 */
export async function startFleet(main, env, size, random) {
  const faults = [];
  const report = (fault) => console.error(faults[faults.push(fault) - 1]);
  const hosts = await Promise.all(Array.from({ length: size }, () => member(main, env, report)));
  await Promise.all(hosts.map((host) => host.start()));

  /** One try, on any of these hosts. Gives `{value}`, `{error}` for a refusal, or `{}` if the caller cannot know what happened. */
  async function attempt(among, token, name, input) {
    const url = random.pick(among.filter((host) => host.url))?.url;
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(input) };
    const answer = url
      ? await fetch(`${url}/api/ops/${name}`, { ...request, signal: AbortSignal.timeout(30_000) })
          .then((response) => response.json())
          .catch(() => undefined)
      : undefined;
    if (answer?.error?.code === "internal") report(`${name} gave a 500`);
    if (answer && answer.error?.code !== "unavailable") return answer;
    await sleep(100);
    return {};
  }

  function client(token = OWNER_TOKEN, defaults = {}, among = hosts) {
    const tryOnce = (name, input) => attempt(among, token, name, { ...defaults, ...input });
    /** For reads, and writes that are safe to repeat. */
    async function surely(name, input) {
      while (true) {
        const { value, error } = await tryOnce(name, input);
        if (error) throw new Error(`${name}: ${error.message}`);
        if (value !== undefined) return value;
      }
    }
    return { once: tryOnce, surely };
  }

  return { hosts, faults, client };
}
