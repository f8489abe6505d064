import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { OWNER_TOKEN } from "../support/api.ts";
import { folder } from "../support/places.ts";

/** What a host's log says when Troupe, and not the database or the campaign, is at fault. */
const FAULT = /^(unexpected error|a turn failed|unhandled rejection)$/;

function member(main, env, report) {
  const own = { ...env, TROUPE_HOME: folder() };
  let child;
  const host = {
    home: own.TROUPE_HOME,
    url: undefined,
    async start() {
      const args = [main, "serve", "--port", "0", "--no-open"];
      const started = spawn(process.execPath, args, { env: own, cwd: env.HOME, stdio: ["ignore", "pipe", "pipe"] });
      child = started;
      const complaints = [];
      createInterface(started.stderr).on("line", (line) => {
        if (!line.startsWith("{")) complaints.push(line);
        else if (FAULT.test(JSON.parse(line).msg)) report(line);
      });
      const serving = new Promise((resolve) => {
        createInterface(started.stdout).on(
          "line",
          (line) => line.includes("serving on") && resolve(line.split(" ").at(-1)),
        );
      });
      const ended = once(started, "close").then((how) => {
        if (host.url && !started.killed) report(`A host died by itself (${how}): ${complaints.join("\n")}`);
        if (started.killed && how[0]) report(`A host did not stop cleanly: ${complaints.join("\n")}`);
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

/** Real hosts, each with a state folder of its own, so that the others learn of a death only by its lease. */
export async function startFleet(main, env, size, random) {
  const faults = [];
  const report = (fault) => console.error(faults[faults.push(fault) - 1]);
  const hosts = Array.from({ length: size }, () => member(main, env, report));
  await Promise.all(hosts.map((host) => host.start()));

  /** One try, on any host. Gives `{value}`, `{error}` for a refusal, or `{}` if the caller cannot know what happened. */
  async function attempt(token, name, input) {
    const url = random.pick(hosts.filter((host) => host.url))?.url;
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

  function client(token = OWNER_TOKEN, defaults = {}) {
    const tryOnce = (name, input) => attempt(token, name, { ...defaults, ...input });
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
