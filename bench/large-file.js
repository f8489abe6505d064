// The host's peak memory while a task with a 105 MB text file is handed in, reviewed, merged and landed, beside the same
// job with a small file. Linux only.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execaSync } from "execa";
import { note, verdict } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";
import { clientOf, serve } from "./support/serving.js";

async function peakMiB(megabytes) {
  const [workspace, env] = [scratchFolder(), freshEnvironment({ TROUPE_WORKTREES: scratchFolder() })];
  const git = (...args) =>
    execaSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.invalid", ...args], { cwd: workspace });
  git("init");
  git("commit", "--allow-empty", "-m", "Start");
  const host = await serve(env);
  const call = (name, input) => host.call(name, { project_id: "bench", ...input });
  await host.call("team_create", { name: "bench", workspace, check: "test -s data.csv" });
  const as = {};
  for (const name of ["ann", "bob"]) {
    await call("team_member_add", { name, backend: "external" });
    as[name] = clientOf(host.url, (await call("token_create", { role: "member", member_name: name })).token);
  }
  const task = { key: "a", subject: "Add the data", assignee: "ann", reviewer: "bob", mutates: true };
  const { id: graph_id } = await call("graph_create", { name: "Data", tasks: [task] });
  await call("graph_start", { graph_id });
  async function until(find) {
    for (let tries = 0; tries < 1200; tries++, await setTimeout(100)) {
      const found = find(await call("graph_get", { graph_id }));
      if (found) return found;
    }
    throw new Error("The graph is stuck");
  }
  const atWork = (member) =>
    until(({ tasks }) => tasks[0].attempts.find((it) => it.member === member && it.status === "working"));

  const file = join((await atWork("ann")).worktree, "data.csv");
  for (let part = 0; part < megabytes; part++)
    appendFileSync(
      file,
      Array.from({ length: 50_000 }, (_, row) => `${`${part},${row * 7919},`.padEnd(19, "x")}\n`).join(""),
    );
  await as.ann("task_submit", { summary: "Added." });
  await atWork("bob");
  await as.bob("task_submit", { summary: "Fine.", outcome: "approve" });
  await until(({ status }) => status === "completed");
  await call("graph_land", { graph_id });
  const peak = host.peakMiB();
  await host.stop();
  return peak;
}

const [small, large] = [await peakMiB(1), await peakMiB(105)];
note({ "peak MiB": { small, large } });
verdict("Peak memory with a 105 MB file, as a share of 300 MiB", large / 300, { atMost: 1 });
verdict("The same, times that with a 1 MB file", large / small, { atMost: 1.2 });
