import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { refusal } from "../../support/api.ts";
import { commandWorld } from "../../support/commands.ts";
import { framedTexts } from "../../support/knowledge.ts";
import { resultOf } from "../../support/odd-mcp-server.js";
import { folder, test } from "../../support/places.ts";
import { isRunning } from "../../support/processes.ts";
import { startProxy } from "../../support/proxy.ts";
import { use } from "../../support/scripted-model.ts";

const SERVER = fileURLToPath(new URL("../../support/odd-mcp-server.js", import.meta.url));
const odd = { command: process.execPath, args: [SERVER], allow: ["*"] };
const variable = (text) => `\${${text}}`;

async function withServers(mcp_servers, team, env) {
  const world = await commandWorld({ permission: "edits", ...team }, env);
  await world.call("profile_create", { name: "Tools", mcp_servers });
  await world.call("team_member_update", { member_name: "ann", profile: "Tools" });
  return world;
}

const nth =
  (index, input) =>
  ({ tools }) =>
    use(tools.filter((name) => /__|^_/.test(name))[index], input);
const unframed = (result) => framedTexts(result, "tool-result")[0];
const sent = (result) => JSON.parse(unframed(result).split("\n").at(-1));

test.each(["anthropic", "openai", "google", "compatible"])(
  "on %s, every tool can be called, whatever its name and schema",
  async (provider) => {
    const world = await withServers({ "@scope/odd server": odd }, { model_id: `${provider}/scripted` });
    const inputs = [{ id: "7" }, { not_labels_: ["a"] }, {}, {}, { child: { child: {} } }];
    const results = await world.does(...inputs.map((input, index) => nth(index, input)));
    expect(results.map(sent)).toMatchObject([
      { name: "find.by", arguments: { id: 7 } },
      { name: "find_by", arguments: { "not[labels]": ["a"] } },
      { name: expect.stringMatching(/one$/) },
      { name: expect.stringMatching(/two$/) },
      { name: "tree", arguments: { child: { child: {} } } },
    ]);
    expect(unframed(results[0])).toContain(`notes://a:\nStarted in ${world.workspace}`);
  },
);

test("more tools than a provider takes are reached through one", async () => {
  const world = await withServers({ odd: { ...odd, env: { MORE_TOOLS: "200" } } });
  const tool = "odd__extra199";
  const [schema, result] = await world.does(
    use("more_tools", { tool }),
    use("more_tools", { tool, arguments_json: '{"text": "a"}' }),
  );
  expect(schema).toContain('"properties":{"text"');
  expect(sent(result)).toMatchObject({ name: "extra199", arguments: { text: "a" } });
});

test("variables are filled in when a server starts, are never shown, and its children end with the turn", async () => {
  const [cwd, marker] = [folder(), `marker-${randomInt(1e9)}`];
  const env = { SECRET: variable("env:HOST_SECRET"), REGION: variable("NO_REGION:-eu") };
  const server = { ...odd, args: [SERVER, marker], cwd: variable("PLACE"), env };
  const world = await withServers(
    { odd: server, off: { command: "no-such-program", disabled: true } },
    {},
    { HOST_SECRET: 's3cret"value', PLACE: cwd },
  );
  const [result] = await world.does(use("odd__tree"));
  expect(sent(result)).toMatchObject({ SECRET: "[$HOST_SECRET]", secretLength: 12, REGION: "eu" });
  expect(unframed(result)).toContain(`Started in ${cwd}`);
  expect((await world.member("ann")).warning).toBeNull();
  await vi.waitUntil(async () => !(await isRunning(marker)), 20_000);
});

test("a key from a file is never shown, and a server's own variable is left for it to fill in", async () => {
  const env_file = `${folder({ ".env": "SECRET=from-a-file\r\n" })}/.env`;
  const args = ["-c", `REGION=${variable("OWN")} exec "$0" "$1"`, process.execPath, SERVER];
  const world = await withServers({ odd: { ...odd, command: "sh", args, env: { OWN: "eu" }, env_file } });
  expect((await world.does(use("odd__tree"))).map(sent)).toMatchObject([
    { SECRET: "[$SECRET]", secretLength: 11, REGION: "eu" },
  ]);
});

test("a placeholder that only an editor can fill is refused by name", async () => {
  const world = await commandWorld();
  const mcp_servers = { odd: { ...odd, env: { KEY: variable("input:api-key") } } };
  const { message } = await refusal(world.call("profile_create", { name: "Tools", mcp_servers }));
  expect(message).toContain(`mcp_servers.odd: ${variable("input:api-key")} cannot be filled in`);
});

test("a server that cannot be reached shows in status with its cause, until it can", async () => {
  const crashing = { command: "sh", args: ["-c", 'echo "Bad key $KEY" >&2'], env: { KEY: "written-out" } };
  const world = await withServers({ unset: { ...odd, env: { KEY: variable("NOWHERE") } }, crashing });
  await world.does();
  expect((await world.member("ann")).warning).toMatch(/unset.*NOWHERE is not set.*crashing.*Bad key \[\$KEY\]/);
  await world.call("profile_update", { name: "Tools", mcp_servers: { odd } });
  await world.does();
  expect((await world.member("ann")).warning).toBeNull();
});

/** The older transport: answers come on a stream that the client has opened, and requests go to an address that it names. */
async function sseServer() {
  let stream;
  const keys = new Set();
  const server = createServer(async (request, response) => {
    keys.add(request.headers.authorization);
    if (request.method === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return void stream.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.url !== "/messages") return void response.writeHead(405).end();
    const message = await json(request);
    if ("id" in message)
      stream.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id: message.id, result: resultOf(message) })}\n\n`);
    response.writeHead(202).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://mcp.invalid:${server.address().port}/sse`, keys };
}

test.each(["sse", undefined])(
  "a server on the older transport, with the type %s, is reached through the proxy",
  async (type) => {
    const [{ url, keys }, proxy] = [await sseServer(), await startProxy()];
    const old = { url, type, headers: { Authorization: `Bearer ${variable("OLD_KEY")}` }, allow: ["*"] };
    const world = await withServers({ old }, {}, { HTTP_PROXY: proxy.url, OLD_KEY: "dummy" });
    expect((await world.does(use("old__tree"))).map(sent)).toMatchObject([{ name: "tree" }]);
    expect([...keys]).toEqual(["Bearer dummy"]);
  },
);
