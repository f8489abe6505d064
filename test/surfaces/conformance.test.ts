import { once } from "node:events";
import { createServer, request } from "node:http";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { OWNER_TOKEN } from "../support/api.ts";
import { folder, test } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

// The others need sessions, resources, prompts, logging, completion, sampling or elicitation, which Troupe does not offer, or call
// tools that only the suite's own example server has.
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",

  "dns-rebinding-protection",
];

/** The suite cannot send a token. This adds one, and passes on all else as it is, the Host header too. */
async function withToken(url) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${OWNER_TOKEN}` };
    const onward = request(url + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}`;
}

test.each(SCENARIOS)("the official MCP conformance scenario %s passes", async (scenario) => {
  const url = `${await withToken((await startWorld()).url)}/mcp`;
  const env = { PATH: process.env.PATH, HOME: folder() };

  const { stdout } = await execa("conformance", ["server", "--url", url, "--scenario", scenario], {
    env,
    extendEnv: false,
    preferLocal: true,
  });

  expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
});
