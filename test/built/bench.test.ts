import { execaNode } from "execa";
import { expect, test } from "vitest";

// Nothing is timed here. This benchmark reaches into the build, so a change to the build can break it.
test("the hops benchmark drives the built host with its scripted model", async () => {
  const options = { env: { PATH: process.env.PATH }, extendEnv: false, ipc: false };
  const { stdout } = await execaNode("bench/support/troupe-hops.js", ["4"], options);
  expect(JSON.parse(stdout).bytes).toBeGreaterThan(0);
});
