import fc from "fast-check";
import { expect, test } from "vitest";
import {
  applyExchangeLimits,
  cycleThrough,
  nextReminder,
  recipientsOf,
  routeClosingText,
} from "../../../src/domain/messaging/wake-rules.ts";

const names = ["ann", "bob", "cy", "di"];
const roster = [...names.map((name) => ({ name, isSystem: false })), { name: "Scribe", isSystem: true }];
const name = fc.constantFrom(...names);

const post = fc.record({
  to: fc.option(fc.constantFrom(...names, "Scribe")),
  topic: fc.option(fc.constantFrom("a", "b", "c", "fresh")),
  quiet: fc.boolean(),
});
const behaviour = fc.record({ posts: fc.array(post, { maxLength: 3 }), closes: fc.boolean() });

/** Plays a conversation by the rules alone. Members repeat their behaviours for ever, in an order that the test picks. */
function play(behaviours, order, { topicBudget = 12, breaker = 100 } = {}) {
  const mail = new Map(roster.map((member) => [member.name, []]));
  const topics = new Map();
  const state = { exchanges: 0, tripped: false, turns: 0, escalations: 0 };

  const deliver = (message, muted) => {
    for (const { member, wakes } of recipientsOf(roster, message))
      mail.get(member).push({ ...message, woke: wakes && !muted });
  };
  function send(message, alwaysStored) {
    const topic = topics.get(message.topic) ?? { escalated: false, topicExchanges: 0 };
    topics.set(message.topic, topic);
    const guards = { ...topic, topicBudget, tripped: state.tripped, teamExchanges: state.exchanges, breaker };
    const ruling = applyExchangeLimits(guards, {
      wakesSomebody: recipientsOf(roster, message).some((it) => it.wakes),
      alwaysStored,
    });
    if (ruling.is === "refused") return expect(alwaysStored).toBe(false);
    deliver(message, ruling.is !== "exchange");
    if (ruling.is === "quiet") return;
    topic.topicExchanges++;
    state.exchanges++;
    state.tripped ||= ruling.trips === true;
    topic.escalated = ruling.is === "escalation";
    state.escalations += Number(topic.escalated);
  }

  const awake = () => [...mail].filter(([, items]) => items.some((item) => item.woke)).map(([member]) => member);
  deliver({ from: "operator", to: null, wakes: null, topic: "a", chain: 0 });
  for (; awake().length > 0 && !state.tripped && state.turns < 10_000; state.turns++) {
    const from = awake()[order[state.turns % order.length] % awake().length];
    const end = routeClosingText(mail.get(from).splice(0), []);
    const { posts, closes } = behaviours[state.turns % behaviours.length];
    for (const { to, topic, quiet } of posts) {
      send(
        {
          from,
          to,
          wakes: quiet ? [] : null,
          topic: topic === "fresh" ? `t${state.turns}` : (topic ?? end.topic),
          chain: 0,
        },
        false,
      );
    }
    if (closes) send({ from, ...end }, true);
  }
  return { ...state, topics, asleep: awake().length === 0 };
}

const order = fc.array(fc.nat(10), { minLength: 1 });

test("any conversation comes to rest or is parked, within a number of turns set by the breaker", () => {
  const property = (behaviours, picks, topicBudget, breaker) => {
    const { turns, asleep, tripped, topics, escalations } = play(behaviours, picks, { topicBudget, breaker });
    expect(asleep || tripped).toBe(true);
    expect(turns).toBeLessThanOrEqual((breaker + 1) * names.length);
    for (const { topicExchanges } of topics.values()) expect(topicExchanges).toBeLessThanOrEqual(topicBudget + 1);
    expect(escalations).toBe([...topics.values()].filter((topic) => topic.topicExchanges > topicBudget).length);
  };
  fc.assert(
    fc.property(
      fc.array(behaviour, { minLength: 1 }),
      order,
      fc.integer({ min: 1, max: 12 }),
      fc.integer({ min: 1, max: 100 }),
      property,
    ),
    {
      numRuns: 500,
    },
  );
});

test("closing texts alone die out without the help of any budget", () => {
  const property = (posts, picks) => {
    const polite = [{ posts, closes: true }, ...Array(200).fill({ posts: [], closes: true })];
    const { asleep, turns } = play(polite, picks, { topicBudget: 1e9, breaker: 1e9 });
    expect(asleep).toBe(true);
    expect(turns).toBeLessThanOrEqual(names.length + posts.length * 3 + names.length);
  };
  fc.assert(fc.property(fc.array(post, { maxLength: 5 }), order, property), { numRuns: 500 });
});

test("a message never reaches its author, and reaches a system agent only by name", () => {
  const property = (from, { to, quiet }) => {
    const deliveries = recipientsOf(roster, { from, to, wakes: quiet ? [] : null });
    expect(deliveries.map((it) => it.member)).toEqual((to ? [to] : names).filter((member) => member !== from));
    expect(deliveries.every((it) => it.wakes === !quiet)).toBe(true);
  };
  fc.assert(fc.property(name, post, property));
});

const mail = (from, more) => ({ from, to: "me", topic: "t", chain: 0, woke: true, ...more });

test.each([
  ["a teammate's direct mail", [mail("ann")], { to: "ann", wakes: ["ann"], chain: 1 }],
  ["two teammates'", [mail("ann"), mail("bob")], { to: null, wakes: ["ann", "bob"] }],
  ["a broadcast", [mail("ann", { to: null })], { to: null, wakes: [] }],
  ["the operator's", [mail("operator")], { to: "operator", wakes: [] }],
  ["a notice", [mail("host")], { to: null, wakes: [] }],
  ["quiet mail", [mail("ann", { woke: false }), mail("operator")], { to: "operator", wakes: [] }],
  ["a first closing text", [mail("ann", { chain: 1 })], { wakes: ["ann"], chain: 2 }],
  ["a second closing text", [mail("ann", { chain: 2 })], { to: "ann", wakes: [], chain: 3 }],
  ["a second closing text and fresh mail", [mail("ann", { chain: 2 }), mail("bob")], { wakes: ["bob"], chain: 1 }],
])("the closing text after %s", (_, handled, expected) => {
  expect(routeClosingText(handled, [])).toMatchObject(expected);
});

test("the closing text answers an open ask only if there is exactly one", () => {
  const asks = ["ann", "bob"].map((asker) => ({ id: `ask of ${asker}`, asker, topic: "t" }));
  expect(routeClosingText([mail("ann")], asks.slice(0, 1)).answers).toBe("ask of ann");
  expect(routeClosingText([mail("ann"), mail("bob")], asks).answers).toBeUndefined();
});

test("an ask is refused exactly when it would close a cycle, of any length", () => {
  const reaches = (waits, from, to) =>
    waits.some((edge) => edge.asker === from && (edge.target === to || reaches(waits, edge.target, to)));
  const property = (asks) => {
    const waits = [];
    for (const [asker, target] of asks.filter(([a, b]) => a !== b)) {
      const owed = cycleThrough(waits, asker, target);
      expect(owed !== undefined).toBe(reaches(waits, target, asker));
      if (owed) expect(owed.target).toBe(asker);
      else waits.push({ asker, target });
    }
  };
  fc.assert(
    fc.property(
      fc.array(fc.tuple(...Array(2).fill(fc.constantFrom(..."abcdefg"))), { maxLength: 20, size: "max" }),
      property,
    ),
  );
});

test("open business gets one nudge, then one stalled item, and waits for a member that may yet act", () => {
  const business = { occupied: false, hasMailUntil: undefined, nudged: false, stalled: false };
  expect(nextReminder(business, 0)).toBe("nudge");
  expect(nextReminder({ ...business, nudged: true }, 0)).toBe("stall");
  expect(nextReminder({ ...business, nudged: true, stalled: true }, 0)).toBeUndefined();
  expect(nextReminder({ ...business, occupied: true }, 0)).toBeUndefined();
  expect([
    nextReminder({ ...business, hasMailUntil: 5 }, 4),
    nextReminder({ ...business, hasMailUntil: 5 }, 5),
  ]).toEqual([5, "nudge"]);
});
