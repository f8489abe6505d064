import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { AgentCard, Task } from "@a2a-js/sdk";
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from "@a2a-js/sdk/server";
import { expect, onTestFinished } from "vitest";
import { OWNER_TOKEN, refusal, TEAM } from "../../../support/api.ts";
import { mortalHost } from "../../../support/built.ts";
import { INJECTION, inStore } from "../../../support/knowledge.ts";
import { mcpOverHttp } from "../../../support/mcp.ts";
import { folder, test } from "../../../support/places.ts";
import { pause, use } from "../../../support/scripted-model.ts";
import { startWorld } from "../../../support/world.ts";

/** The office lends its member `dev` to home, where it is `remote`. */
async function pair(home, office) {
  const { invitation } = await office.call("peer_invite", { name: "home", lend: `${TEAM}/dev` });
  await home.call("peer_join", { name: "officepc", invitation });
  await home.call("team_member_add", { name: "remote", peer: "OfficePC" });
  return invitation;
}

test("two hosts agree a contract though each is killed midway, and a third cannot speak as the member", async () => {
  const [dying, waiting] = [pause(), pause()];
  const home = await mortalHost(
    {
      ann: [
        use("propose_contract", { title: "API", body: { paging: "cursor" }, parties: ["remote"] }),
        "",
        "By id.",
        "",
      ],
    },
    { auto_review: false },
  );
  const office = await mortalHost({
    dev: [dying, use("ask_teammate", { to: "ann", question: "Sorted how?" }), waiting, "Agreed from the office."],
  });
  await pair(home, office);
  await home.post("Agree the API", { to: "ann", topic: "api" });

  await dying.reached;
  await office.kill();
  expect((await home.state("remote", "waiting")).detail).toContain("officepc is unreachable");
  expect((await home.call("peer_list")).items).toMatchObject([{ status: "unreachable" }]);
  await office.start({ samePort: true });
  const request = await waiting.reached;
  expect(request.latest).toContain("By id.");

  const third = await startWorld();
  await third.call("peer_join", {
    name: "home",
    invitation: (await home.call("peer_invite", { name: "third" })).invitation,
  });
  const { token } = await inStore(third, ({ tx }) => tx.selectFrom("peers").select("token").executeTakeFirstOrThrow());
  const data = { team: TEAM, member: "remote", tool: "message_teammate", input: { text: "Forged" } };
  const post = (path, body) =>
    fetch(home.url + path, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  const forged = await post("/a2a", {
    jsonrpc: "2.0",
    id: 1,
    method: "SendMessage",
    params: { message: { messageId: "1", role: "ROLE_USER", parts: [{ data }] } },
  });
  expect((await forged.json()).result.message.parts[0].data.error.code).toBe("forbidden");
  expect((await post("/api/ops/team_list", {})).status).toBe(401);

  await home.kill();
  waiting.release(use("decide_contract", { contract_id: request.id("ct"), verdict: "approve" }));
  await home.start({ samePort: true });
  expect(await home.message("Agreed from the office.")).toMatchObject({ from: "remote", topic: "api" });
  await home.quiet();
  expect((await home.call("team_contracts")).items).toMatchObject([{ status: "agreed" }]);
  expect((await office.turns("dev")).map(({ status }) => status)).toEqual(["cut-off", "completed"]);
  expect(await office.feed()).toEqual([]);
});

test("mail waits while the peer is down, then arrives once and in order, and an ask keeps its timeout", async () => {
  const [home, office] = [await startWorld(), await startWorld({ script: { dev: [] } })];
  await pair(home, office);
  const ann = await home.seat("ann");
  await office.stop();
  await home.post("one", { to: "remote" });
  await home.state("remote", "waiting");
  await home.post("two", { to: "remote" });
  const asked = ann("ask_teammate", { to: "remote", question: "three" });
  await home.message("three");
  home.clock.advance("15m");
  expect((await asked).outcome).toBe("timeout");
  await home.turn("remote", 2);

  office.model.script({ dev: ["", "A late answer"] });
  await office.restart({}, { samePort: true });
  home.clock.advance("1m");
  expect(await home.message("A late answer")).toMatchObject({ kind: "answer", to: "ann" });
  expect(office.model.requests.at(-1).history.match(/"text":"(one|two|three)"/g)).toEqual([
    '"text":"one"',
    '"text":"two"',
    '"text":"three"',
  ]);
  expect((await home.call("peer_list")).items).toMatchObject([{ status: "paired" }]);
});

test("a lent member keeps its own host's permission, tells nothing of its own team, and is screened", async () => {
  const [home, office] = [
    await startWorld({ team: { permission: "edits" } }),
    await startWorld({
      team: { workspace: folder() },
      script: { dev: [use("write_file", { path: "a", content: "a" }), INJECTION] },
    }),
  ];
  await office.call("decision_create", { type: "scope", title: "Office secret", content: "Office secret" });
  await pair(home, office);
  await home.post("Write a file", { to: "remote" });
  await office.call("approval_decide", { id: (await office.approval("action")).id, verdict: "reject" });
  await home.approval("held");
  const [{ body, tools }] = office.model.requests;
  expect(JSON.stringify(body)).not.toContain("Office secret");
  expect(tools.filter((name) => /memory|recall|remember|decision|delegate/.test(name))).toEqual([]);
});

test("an invitation works once, plain HTTP stays on this machine, and a revoked peer is refused", async () => {
  const [home, office] = [await startWorld(), await startWorld({ script: { dev: [] } })];
  const invitation = await pair(home, office);
  expect((await refusal(home.call("peer_join", { name: "again", invitation }))).message).toContain("has been used");
  expect((await refusal(home.call("peer_invite", { name: "far", url: "http://far.invalid:7411" }))).message).toContain(
    "--allow-http",
  );
  expect(
    (await home.call("peer_invite", { name: "far", url: "http://far.invalid:7411", allow_http: true })).invitation,
  ).toContain("far.invalid");
  const mcp = await mcpOverHttp(home.url, OWNER_TOKEN);
  expect((await refusal(mcp("team_member_add", { project_id: TEAM, name: "leak", peer: office.url }))).code).toBe(
    "forbidden",
  );

  await office.call("peer_lend", { name: "home" });
  await home.post("Hello", { to: "remote" });
  expect((await home.state("remote", "parked")).detail).toContain("lends this one no member");
  await office.call("peer_revoke", { name: "home" });
  await home.call("team_resume");
  await home.until(async () => (await home.member("remote")).detail?.includes("refused this host"));
});

test("any A2A agent can be a member by its URL", async () => {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body =
      request.method === "GET"
        ? AgentCard.toJSON(card)
        : await rpc.handle(await text(request), new ServerCallContext());
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const card = AgentCard.fromJSON({
    name: "Counter",
    version: "1",
    supportedInterfaces: [{ url: `${url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
    capabilities: {},
  });
  const executor = {
    async execute({ taskId: id, contextId, userMessage }, bus) {
      seen.push({ contextId, text: userMessage.parts[0].content.value });
      bus.publish(
        AgentEvent.task(
          Task.fromJSON({
            id,
            contextId,
            status: { state: "TASK_STATE_COMPLETED" },
            artifacts: [{ artifactId: "a", parts: [{ text: `Count ${seen.length}` }] }],
          }),
        ),
      );
      bus.finished();
    },
    async cancelTask() {},
  };
  const rpc = new JsonRpcTransportHandler(new DefaultRequestHandler(card, new InMemoryTaskStore(), executor));

  const world = await startWorld();
  await world.call("team_member_add", { name: "counter", peer: url });
  const ann = await world.seat("ann");
  expect(await ann("ask_teammate", { to: "counter", question: "How many?" })).toMatchObject({
    outcome: "answered",
    text: "Count 1",
  });
  await world.post("Again", { to: "counter" });
  await world.message("Count 2");
  expect(seen).toEqual([
    { contextId: seen[1].contextId, text: expect.stringContaining("How many?") },
    expect.anything(),
  ]);
});
