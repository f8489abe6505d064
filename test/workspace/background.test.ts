import { randomInt } from "node:crypto";
import { expect } from "vitest";
import { commandWorld, run } from "../support/commands.ts";
import { repository } from "../support/places.ts";
import { isRunning } from "../support/processes.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { pause, use } from "../support/scripted-model.ts";

const SERVER = `require("node:http")
  .createServer(({ url }, response) => response.end("served") && console.log("asked for", url))
  .listen(4567, "127.0.0.1", () => console.log("listening"));`;

const serving = () => commandWorld({ workspace: repository({ "server.cjs": SERVER }) });
const CURL = "curl -sS --retry 5 --retry-all-errors --retry-delay 1 http://localhost:4567/orders";

sandboxTest(
  "a later command reaches a background server, whose output is read once, and which can be stopped",
  async () => {
    const world = await serving();
    const [started, answer, output, stopped, unknown] = await world.does(
      run("node server.cjs", { background: true }),
      CURL,
      use("check_process", { id: 1, wait: 20 }),
      use("check_process", { id: 1, stop: true }),
      use("check_process", { id: 2 }),
    );
    expect(started).toMatch(/^Process 1: It is running/);
    expect(answer).toMatch(/^Exit code 0.*served$/s);
    expect(output).toMatch(/asked for \/orders$/);
    expect(`${started}${output}`.match(/listening/g)).toHaveLength(1);
    expect(stopped).toBe("Process 1: It has been stopped.\n[No new output.]");
    expect(unknown).toContain("no process 2");
  },
);

sandboxTest.each(["ends", "is interrupted"])("it is gone once its turn %s", async (how) => {
  const [world, marker, step] = [await serving(), `marker-${randomInt(1e9)}`, pause()];
  await world.start(run(`node server.cjs ${marker}`, { background: true }), step);
  await step.reached;
  expect(await isRunning(marker)).toBe(true);
  if (how === "ends") step.release("");
  else await world.call("team_pause").then(() => world.call("team_interrupt"));
  await world.turn("ann");
  await expect.poll(() => isRunning(marker), { timeout: 20_000 }).toBe(false);
});

sandboxTest("a line that a process has not finished is shown", async () => {
  const world = await commandWorld();
  const [started] = await world.does(
    run("printf 'Continue? '; sleep 600", { background: true }),
    use("check_process", { id: 1, wait: 1 }),
  );
  expect(started).toContain("\nContinue?");
});
