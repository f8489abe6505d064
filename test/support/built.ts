import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { apiClient, OWNER_TOKEN, TEAM } from "./api.ts";
import { folder, freshEnvironment } from "./places.ts";
import { scriptedModel } from "./scripted-model.ts";

export const MAIN = fileURLToPath(new URL("../../dist/main.js", import.meta.url));

/** A PATH on which a shell finds the built CLI as `troupe`. */
export function pathWithTroupe() {
  const bin = folder();
  writeFileSync(join(bin, "troupe"), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, { mode: 0o755 });
  return bin + delimiter + process.env.PATH;
}

/** The built CLI, with this environment and no other. */
export function cli(env, cwd = env.HOME, main = MAIN) {
  const run = (args, options) =>
    execa(process.execPath, [main, ...args], { env, extendEnv: false, cwd, reject: false, ...options });

  async function troupe(...args) {
    const { stdout, stderr, exitCode } = await run(args);
    if (exitCode !== 0) throw new Error(`troupe ${args.join(" ")} exited ${exitCode}: ${stderr}`);
    return stdout;
  }

  /** Leaves a command running. `shows` waits until its output matches. */
  function start(...args) {
    const child = run(args, { all: true, buffer: false });
    let output = "";
    child.all.on("data", (chunk) => {
      output += chunk;
    });
    const stop = async (signal = "SIGTERM") => {
      child.kill(signal);
      return child;
    };
    onTestFinished(() => stop());
    const shows = (pattern) =>
      new Promise((resolve, reject) => {
        const look = () => pattern.test(output) && resolve(output.match(pattern));
        child.all.on("data", look).on("end", () => reject(new Error(`It ended without ${pattern}:\n${output}`)));
        look();
      });
    return { shows, stop, pid: child.pid, output: () => output };
  }

  async function serve(port = "0") {
    const host = start("serve", "--port", port, "--no-open");
    const [, url] = await host.shows(/serving on (\S+)\n/);
    return { ...host, url };
  }

  return Object.assign(troupe, {
    run,
    start,
    serve,
    json: async (...args) => JSON.parse(await troupe(...args, "--json")),
  });
}

/** A host in a process of its own, which can be killed. */
export async function mortalHost(script, team, moreEnvironment) {
  const model = await scriptedModel();
  const env = { ...(await freshEnvironment()), ...model.env, ...moreEnvironment?.(model), TROUPE_TOKEN: OWNER_TOKEN };
  const troupe = cli(env);
  const api = apiClient();
  let host;
  const start = async ({ samePort } = {}) => {
    host = await troupe.serve(samePort && new URL(host.url).port);
    await api.attach(host.url);
  };
  await start();
  await api.call("team_create", { name: TEAM, ...team });
  model.script(script);
  for (const name of Object.keys(script)) await api.call("team_member_add", { name });
  return Object.assign(api, {
    model,
    env,
    troupe,
    start,
    pid: () => host.pid,
    output: () => host.output(),
    kill: (signal = "SIGKILL") => host.stop(signal),
  });
}
