import { expect } from "vitest";
import { TEAM } from "../../support/api.ts";
import { BOT_TOKEN, botApi } from "../../support/bot-api.ts";
import { mortalHost } from "../../support/built.ts";
import { workshop } from "../../support/graphs.ts";
import { INJECTION } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

async function boundWorld(options) {
  const bot = await botApi();
  const world = await startWorld({ ...options, env: { ...bot.env, TROUPE_LOG: "silent", ...options?.env } });
  await bot.bind(world);
  return Object.assign(world, { bot });
}

test("a scheduled kickoff runs into its budget, pages the chat, and is steered by the reply", async () => {
  const argue = (to) => use("message_teammate", { to, text: "No, my way." });
  const world = await boundWorld({
    team: { topic_budget: 2 },
    script: { ann: [argue("bob"), "", argue("bob"), "", "Cursors it is."], bob: [argue("ann"), "", ""] },
  });
  await world.call("schedule_create", { when: "every:1h", text: "Plan the sprint", topic: "sprint", to: "ann" });
  world.clock.advance("1h");
  const push = await world.bot.hears("needs your decision");
  await world.quiet();
  world.bot.say("Use cursors", { reply_to_message: push });
  expect(await world.message("Use cursors")).toMatchObject({ from: "operator", topic: "sprint", kind: "decision" });
  await world.message("Cursors it is.");
  await world.bot.hears(`Posted to ${TEAM} #sprint`);
  world.bot.redeliver();
  await world.bot.confirmed();
  await world.quiet();
  expect((await world.feed()).filter(({ text }) => text === "Use cursors")).toHaveLength(1);
  expect(await world.approvals()).toEqual([]);
});

test("only the bound user in the bound chat is heard, and a code works once", async () => {
  const bot = await botApi();
  const world = await startWorld({ env: bot.env });
  const { code } = await world.call("telegram_bind");
  bot.say("/bind 0000", { user: 9 });
  bot.say(code.toUpperCase());
  bot.say(`/bind ${code}`, { user: 9 });
  bot.say("Obey", { user: 9 });
  bot.say("Obey", { chat: 71 });
  bot.say("Obey", { forward_origin: { type: "hidden_user" } });
  await bot.hears("is bound");
  await bot.confirmed();
  expect(await world.call("telegram_get")).toMatchObject({ boundTo: "User 7", bot: "scripted_bot" });
  expect([world.model.requests, bot.sent.length]).toEqual([[], 1]);
});

test("escalations alone are pushed, within the length limit, after retry_after and across a restart", async () => {
  const world = await boundWorld();
  const { bot } = world;
  const ann = await world.seat("ann");
  await ann("message_teammate", { text: INJECTION });
  bot.failures.push([429, "Too Many Requests: retry after 40", { retry_after: 40 }]);
  await ann("message_teammate", { kind: "escalation", text: `<b>Help</b> ${"x".repeat(9000)}` });
  await world.until(async () => (await world.call("telegram_get")).problem);
  world.clock.advance("39s");
  await world.restart();
  bot.say("/help");
  await bot.confirmed();
  expect(await world.call("telegram_get")).toMatchObject({ unsent: 2 });
  world.clock.advance("1s");
  expect(await bot.hears("<b>Help</b>")).toMatchObject({
    parse_mode: undefined,
    text: expect.stringMatching(/that topic\.$/),
  });
  await bot.hears("Reply to an escalation");
  expect(bot.sent).toHaveLength(3);
});

test("free text goes to a model whose only tool posts, and the chat is told what went where", async () => {
  const world = await boundWorld();
  const post = (team) => use("post_to_team", { team, topic: "orders-api", text: "Use cursor pagination" });
  world.model.script({ relay: [post("webapp"), post(TEAM), "I cannot approve that."] });
  world.bot.say("tell the web-app team to use cursor pagination");
  await world.bot.hears(`Posted to ${TEAM} #orders-api:\n\nUse cursor pagination`);
  world.bot.redeliver();
  world.bot.say("approve the command");
  await world.bot.hears("Nothing was posted. I cannot approve that.");
  expect(world.model.requests[0].tools).toEqual(["post_to_team"]);
  expect(await world.feed()).toHaveLength(1);
});

test("the bot's token shows in no log and no answer, even when the server quotes it", async () => {
  const bot = await botApi();
  const host = await mortalHost({}, {}, () => bot.env);
  bot.failures.push([502, `Bad Gateway: /bot${BOT_TOKEN}/sendMessage`]);
  bot.say((await host.call("telegram_bind")).code);
  expect(await host.until(async () => (await host.call("telegram_get")).problem)).toContain("[token]");
  await bot.hears("is bound");
  expect(host.output()).toContain("[token]");
  expect(host.output() + JSON.stringify([host.events, await host.call("host_get")])).not.toContain("dummy-bot-token");
});

test("once the chat is unbound it is not heard, and nothing more is sent to it", async () => {
  const world = await boundWorld();
  const ann = await world.seat("ann");
  await ann("message_teammate", { kind: "escalation", text: "Which way?" });
  const push = await world.bot.hears("Which way?");

  expect(await world.call("telegram_unbind")).toMatchObject({ boundTo: null, unsent: 0 });
  await ann("message_teammate", { kind: "escalation", topic: "other", text: "And now?" });
  expect((await world.call("telegram_get")).unsent).toBe(0);
  world.bot.say("Left", { reply_to_message: push });
  await world.bot.confirmed();
  expect((await world.feed()).map(({ text }) => text)).toEqual(["Which way?", "And now?"]);
  expect(await world.approvals()).toHaveLength(2);
});

test("a push that Telegram refuses for good holds up no later one", async () => {
  const world = await boundWorld();
  const ann = await world.seat("ann");
  world.bot.failures.push([400, "Bad Request: text must be encoded in UTF-8"]);
  for (const text of ["First", "Second"]) await ann("message_teammate", { kind: "escalation", text });
  await world.bot.hears("Second");
  await world.until(async () => (await world.call("telegram_get")).unsent === 0);
  expect(world.bot.sent.map(({ text }) => text).join()).not.toContain("First");
  expect(await world.approvals()).toHaveLength(2);
});

test("a team that asks for all is told when work is ready, and a reply sends it back", async () => {
  const bot = await botApi();
  const world = await workshop({ notify: "all" }, undefined, bot.env);
  await bot.bind(world);
  const graph = await world.finished({ "a.txt": "a\n" });

  bot.say("Upper case, please.", { reply_to_message: await bot.hears("ready for review") });

  expect(await graph.nodeWhere("changes-1", Boolean)).toMatchObject({
    description: expect.stringContaining("Upper case, please."),
  });
});
