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
  await world.seat("ann");
  return { world, connection: new Connection({ ...world.env, TROUPE_URL: world.url }) };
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
  const { world, connection } = await connectedWorld();
  await world.post("Earlier");
  const send = connection.send.bind(connection);
  const unanswered = new Set([name]);
  connection.send = async (operation, ...rest) => {
    if (!unanswered.delete(operation)) return send(operation, ...rest);
    await world.post("Meanwhile");
    throw hostIsGone;
  };

  let printed = "";
  const stop = new AbortController();
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(console, "log").mockImplementation((line) => {
    printed += line;
  });
  const watching = watch(connection, TEAM, { signal: stop.signal });
  await vi.waitUntil(() => printed.includes("Meanwhile"), 20_000);
  await world.post("Later");
  await vi.waitUntil(() => printed.includes("Later"), 20_000);
  stop.abort();
  await watching;
  expect(printed.match(/Earlier|Meanwhile|Later/g)).toEqual(["Earlier", "Meanwhile", "Later"]);
});
