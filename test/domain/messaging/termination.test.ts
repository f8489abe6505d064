import { expect } from "vitest";
import { INJECTION } from "../../support/knowledge.ts";
import { test } from "../../support/places.ts";
import { SEED, seeded } from "../../support/random.js";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

const NAMES = ["ann", "bob", "cy", "Coordinator", "Scribe"];
const BREAKER = 12;
const MOST_CALLS_A_TURN = 10;

/** Arguments for every tool that a turn is offered, good enough that most calls are accepted. */
function toolArguments(world, pick, speaker) {
  const some = async (operation) =>
    pick((await world.call(operation)).items) ?? { id: "none", revision: 1, version: 1 };
  const other = () => pick(NAMES.filter((name) => name !== speaker));
  const words = () => `Words ${pick([...Array(1000).keys()])}`;
  const topic = () => pick(["a", words(), words()]);
  const lesson = () => ({ type: "learning", content: words() });
  const plan = () => ({ name: words(), tasks: [{ key: "a", subject: words() }] });
  const withId = (operation, key, more) => async () => ({ [key]: (await some(operation)).id, ...more?.() });
  const bare = () => ({});
  return {
    message_teammate: () => ({
      to: pick([other(), other(), undefined]),
      text: pick([words(), words(), INJECTION]),
      topic: topic(),
      kind: pick(["note", "note", "answer", "escalation"]),
    }),
    ask_teammate: () => ({ to: other(), question: words(), topic: topic() }),
    answer_teammate: withId("team_feed", "question_id", () => ({ text: words() })),
    message_read: withId("team_feed", "id"),
    propose_contract: async () => ({
      title: words(),
      body: words(),
      parties: [other()],
      topic: topic(),
      contract_id: pick([undefined, (await some("team_contracts")).id]),
    }),
    decide_contract: async () => {
      const { id, version } = await some("team_contracts");
      return { contract_id: id, version, verdict: pick(["approve", "approve", "reject"]) };
    },
    task_create: async () => ({
      subject: words(),
      topic: topic(),
      owner: pick([undefined, undefined, speaker, other()]),
      blocked_by: pick([[], [], [(await some("task_list")).id]]),
    }),
    task_update: async () => {
      const own = (await world.call("task_list", { latest: true })).items.find(
        (task) => (task.owner ?? task.creator) === speaker,
      );
      const { id, revision } = pick([own, own, undefined]) ?? (await some("task_list"));
      const action = pick(["complete", "complete", "complete", "complete", "reopen", "claim", "release", "reassign"]);
      return { task_id: id, expected_revision: revision, action, owner: action === "reassign" ? other() : undefined };
    },
    task_get: withId("task_list", "task_id"),
    memory_record: lesson,
    memory_update: withId("memory_list", "memory_id", () => ({ expected_revision: 1, content: words() })),
    memory_approve: withId("memory_list", "memory_id"),
    decision_inbox_submit: () => ({ slug: words(), ...lesson() }),
    decision_inbox_get: withId("decision_inbox_list", "entry_id"),
    decision_inbox_merge: withId("decision_inbox_list", "entry_id"),
    decision_inbox_reject: withId("decision_inbox_list", "entry_id"),
    decision_create: () => ({ type: "technical", title: words(), content: words() }),
    decision_update: withId("decision_list", "decision_id", () => ({ status: pick(["archived", "active"]) })),
    decision_approve: withId("decision_list", "decision_id"),
    decision_get: withId("decision_list", "decision_id"),
    session_start: () => ({ session_id: words(), focus_area: words() }),
    session_update: () => ({ summary: words() }),
    graph_create: plan,
    graph_update: withId("graph_list", "graph_id", plan),
    graph_get: withId("graph_list", "graph_id"),
    ...Object.fromEntries(["remember", "team_remember"].map((tool) => [tool, () => ({ text: words() })])),
    ...Object.fromEntries(["recall", "team_recall", "memory_search"].map((tool) => [tool, () => ({ query: "words" })])),
    ...Object.fromEntries(
      ["team_status", "team_feed", "team_contracts", "task_list", "decision_list", "decision_inbox_list"].map(
        (tool) => [tool, bare],
      ),
    ),
  };
}

/** Tools that wake somebody, or that once restarted a guard, are picked more often than the rest. */
const FAVOURITES = [
  "message_teammate",
  "message_teammate",
  "task_create",
  "task_update",
  "task_update",
  "propose_contract",
  "decide_contract",
];

test.each([1, 2, 3, 4, 5])(
  "one post to members who use every tool at random ends within a bound, at rest or in the inbox (run %i)",
  async (run) => {
    const world = await startWorld({
      team: { breaker: BREAKER, topic_budget: 3 },
      script: { ann: [], bob: [], cy: [] },
    });
    const { pick } = seeded(SEED + run).fork();
    // The post and each counted wake-up reach every member at most, and turns that are running when the breaker trips may add one each.
    const mostTurns = (BREAKER + 2) * NAMES.length;
    for (const name of NAMES) {
      let calls = 0;
      world.model.always(name, async (request) => {
        // These wake nobody. One is the way to the others, and one would leave the machine.
        const tools = request.tools.filter((tool) => !["more_tools", "fetch_page", "read_attachment"].includes(tool));
        if (++calls % MOST_CALLS_A_TURN === 0) return pick(["", "Thank you!"]);
        const known = toolArguments(world, pick, name);
        expect(tools.filter((tool) => !known[tool])).toEqual([]);
        const tool = pick(pick([tools, FAVOURITES, FAVOURITES]));
        return use(tool, await known[tool]());
      });
    }
    await world.post("Go");
    const { members } = await world.until(async () => {
      expect((await world.turns()).length).toBeLessThanOrEqual(mostTurns);
      const seen = world.events.length;
      // This does what the host would do next, such as nudging.
      await world.call("team_wait", { timeout: 0 });
      const status = await world.call("team_status");
      if (status.members.some(({ state, hasMail }) => state === "working" || (state === "idle" && hasMail)))
        return false;
      // An ask that nobody will answer has to time out.
      if (status.members.some(({ state }) => state === "waiting")) return world.clock.advance("15m");
      return world.events.length === seen && status;
    });
    if (members.some(({ state }) => state !== "idle")) expect(await world.approvals()).not.toEqual([]);
    expect(world.model.requests.length).toBeLessThanOrEqual(mostTurns * MOST_CALLS_A_TURN);
    await world.stop();
  },
);
