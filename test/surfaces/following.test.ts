import { expect, onTestFinished, vi } from "vitest";
import { Refusal } from "../../src/core/errors.ts";
import { watch } from "../../src/surfaces/cli/watch.ts";
import { Connection } from "../../src/surfaces/client/connection.ts";
import { TEAM } from "../support/api.ts";
import { test } from "../support/places.ts";
import { startWorld } from "../support/world.ts";

const hostIsGone = new Refusal("unavailable", "No answer from the host.");

async function connectedWorld() {
  const world = await startWorld();
  const ann = await world.seat("ann");
  let questions = 0;
  async function escalate() {
    const text = `Which port for service ${++questions}?`;
    await ann("message_teammate", { to: "operator", kind: "escalation", text });
    return (await world.approvals()).find(({ summary }) => summary.includes(text));
  }
  return { world, escalate, connection: new Connection({ ...world.env, TROUPE_URL: world.url }) };
}

function startWatching(connection) {
  let printed = "";
  const stopping = new AbortController();
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(console, "log").mockImplementation((line) => {
    printed += `${line}\n`;
  });
  const watching = watch(connection, TEAM, { signal: stopping.signal });
  return {
    prints: (text) => Promise.race([watching, vi.waitUntil(() => printed.includes(text), 20_000)]),
    async stop() {
      stopping.abort();
      await watching;
      return printed;
    },
  };
}

test("a follower that is cut off as its stream opens misses no event", async () => {
  const { world, connection } = await connectedWorld();
  let openings = 0;
  async function onOpen() {
    await world.post(`Opening ${++openings}`);
    if (openings === 1) throw hostIsGone;
  }

  const texts = [];
  for await (const { type, data } of connection.follow(TEAM, onOpen, AbortSignal.timeout(30_000))) {
    if (type === "message.posted") texts.push(data.text);
    if (texts.includes("Opening 2")) break;
  }
  expect(texts).toEqual(["Opening 1", "Opening 2"]);
});

test.for(["team_feed", "approval_list"])("watch prints its backlog once although %s got no answer", async (name) => {
  const { world, connection, escalate } = await connectedWorld();
  await world.post("Earlier");
  const { id } = await escalate();
  const send = connection.send.bind(connection);
  const unanswered = new Set([name]);
  connection.send = async (operation, ...rest) => {
    if (!unanswered.delete(operation)) return send(operation, ...rest);
    await world.post("Meanwhile");
    throw hostIsGone;
  };

  const watcher = startWatching(connection);
  await watcher.prints("Meanwhile");
  await world.post("Later");
  await watcher.prints("Later");
  const printed = await watcher.stop();
  expect(printed.match(/Earlier|Meanwhile|Later/g)).toEqual(["Earlier", "Meanwhile", "Later"]);
  expect(printed.split(`escalation ${id}`)).toHaveLength(2);
});

test("watch names a new inbox item that the host stopped too soon to describe, and goes on", async () => {
  const { world, connection, escalate } = await connectedWorld();
  const earlier = await escalate();
  const send = connection.send.bind(connection);
  connection.send = (operation, ...rest) =>
    operation === "approval_get" ? Promise.reject(hostIsGone) : send(operation, ...rest);

  const watcher = startWatching(connection);
  await watcher.prints(earlier.id);
  const { id } = await escalate();
  await world.post("Later");
  await watcher.prints("Later");
  expect(await watcher.stop()).toMatch(new RegExp(`escalation ${id} .*Which port.* troupe approvals`));
});
