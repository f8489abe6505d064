// While a child process runs, a library listens for signals too, and ends the process if it finds no other listener.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { mortalHost } from "../support/built.ts";
import { folder, test, write } from "../support/places.ts";
import { use } from "../support/scripted-model.ts";

/** A host whose member's command runs until it is released. */
async function busyHost() {
  const workspace = folder();
  const command = "touch started; until [ -e go ]; do sleep 0.05; done";
  const script = { ann: [use("run_command", { command }), "Finished"] };
  const host = await mortalHost(script, { workspace }, () => ({ TROUPE_DRAIN_TIMEOUT: "10m" }));
  await host.post("Do the job");
  await host.call("approval_decide", { id: (await host.approval("action")).id, verdict: "approve" });
  await vi.waitUntil(() => existsSync(join(workspace, "started")), 30_000);
  return Object.assign(host, { release: () => write(workspace, { go: "" }) });
}

test("after SIGTERM, a turn whose command is running is left to finish", async () => {
  const host = await busyHost();
  const stopped = host.kill("SIGTERM");
  host.release();
  expect(await stopped).toMatchObject({ exitCode: 0 });
  await host.start();
  expect(await host.turns("ann")).toMatchObject([{ status: "completed" }]);
});

test("a second SIGTERM ends the host without waiting for the turn", async () => {
  const host = await busyHost();
  const stopped = host.kill("SIGTERM");
  const insisting = setInterval(() => host.kill("SIGTERM"), 100);
  expect(await stopped.finally(() => clearInterval(insisting))).toMatchObject({ signal: "SIGTERM" });
});

test("the signal that comes with a write past the limit on file size does not end the host", async () => {
  const host = await busyHost();
  process.kill(host.pid(), "SIGXFSZ");
  host.release();
  await host.message("Finished");
  process.kill(host.pid(), "SIGXFSZ");
  expect(await host.kill("SIGTERM")).toMatchObject({ exitCode: 0 });
});
