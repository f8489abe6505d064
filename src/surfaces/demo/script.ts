import { COORDINATOR } from "../../core/actor.ts";
import { API, API_TEST, PAGE, PAGE_TEST } from "./project.ts";

export type Line = { text: string } | { tool: string; input: object };

/** `idOf` gives the last id with this prefix that the member has been shown. */
export type Beat = [cue: string, line: (idOf: (prefix: string) => string | undefined) => Line];

export const TOPIC = "orders-api";
export const GRAPH = "Orders";
export const GOAL = "Add a page that lists the shop's orders, with its API";
export const COMMENT = { path: "api.js", line: 3, text: "A caller could ask for a million. Give at most 100." };
const BRIEF = "Before I plan the orders page, agree on its API with backend.";
const [front, back] = ["frontend", "backend"];
export const LANDED = "I have reviewed the orders page, and landed it on main.";
export const QUESTION = "Should cancelled orders show in the list? Support wants to see them, and customers may not.";

const use = (tool: string, input: object): Line => ({ tool, input });

const approve = (summary: string) => use("task_submit", { outcome: "approve", summary });

const building = (cue: string, file: string, code: string, test: string, summary: string): Beat[] => [
  [cue, () => use("write_file", { path: `${file}.js`, content: code })],
  [`Created ${file}.js`, () => use("write_file", { path: `${file}.test.js`, content: test })],
  [`Created ${file}.test.js`, () => use("task_submit", { summary })],
];

/** Each member says its lines in order, and each one once its cue is in the conversation. */
export function story(): Record<string, Beat[]> {
  const terms = (request: object, response: object) => ({
    title: "Orders API",
    parties: [front],
    body: { route: "GET /orders", request, response },
  });
  const node = (key: string, subject: string, assignee: string, contract_id: string | undefined) => ({
    key,
    subject,
    assignee,
    contract_id,
    mutates: true,
  });

  return {
    [front]: [
      [
        BRIEF,
        () =>
          use("ask_teammate", {
            to: back,
            question: "What will `GET /orders` give me? The page has to scroll through thousands.",
          }),
      ],
      [
        "version 1",
        (idOf) =>
          use("decide_contract", {
            contract_id: idOf("ct"),
            verdict: "reject",
            comment: "With offsets, rows shift while a customer scrolls. I need a cursor.",
          }),
      ],
      [
        "version 2",
        (idOf) => use("decide_contract", { contract_id: idOf("ct"), verdict: "approve", comment: "That works." }),
      ],
      ...building("is yours", "page", PAGE, PAGE_TEST, "The page lists orders, and links on while there is a cursor."),
      [LANDED, () => use("message_teammate", { kind: "escalation", text: QUESTION })],
      [
        `"from":"operator","to":"${front}","kind":"decision"`,
        () => ({ text: "Thank you. A real model would act on your answer now. My script ends here." }),
      ],
    ],
    [back]: [
      [
        "What will",
        (idOf) =>
          use("answer_teammate", {
            question_id: idOf("msg"),
            text: "Twenty orders at a time, by **offset**. A contract follows.",
          }),
      ],
      [
        "What will",
        () =>
          use("propose_contract", terms({ offset: "number", limit: "number" }, { items: "Order[]", total: "number" })),
      ],
      [
        "I need a cursor",
        (idOf) =>
          use("propose_contract", {
            ...terms({ cursor: "number?", limit: "number" }, { items: "Order[]", nextCursor: "number | null" }),
            contract_id: idOf("ct"),
          }),
      ],
      [
        "source of truth",
        () =>
          use("decision_inbox_submit", {
            agent_name: back,
            slug: "page-by-cursor",
            type: "technical",
            title: "Lists page by cursor",
            content: "Every list endpoint pages by cursor, never by offset.",
            rationale: "Offsets shift when rows come and go.",
          }),
      ],
      [
        "page-by-cursor",
        (idOf) =>
          use("message_teammate", { to: COORDINATOR, text: `We have agreed ${idOf("ct")}. Please plan the build.` }),
      ],
      ...building("is yours", "api", API, API_TEST, "listOrders pages by cursor, as the contract says."),
      [
        COMMENT.text,
        () => use("edit_file", { path: "api.js", old_text: "(0, limit)", new_text: "(0, Math.min(limit, 100))" }),
      ],
      ["Changed api.js", () => use("edit_file", { path: "api.js", old_text: "> limit", new_text: "> items.length" })],
      ["Changed api.js", () => use("task_submit", { summary: "A page now holds at most 100 orders." })],
    ],
    reviewer: [
      ["List orders by cursor", () => approve("It matches the contract, and its test covers a removed order.")],
      [COMMENT.text, () => approve("The limit holds, and a capped page still has its cursor.")],
    ],
    [COORDINATOR]: [
      [GOAL, () => use("message_teammate", { to: front, text: BRIEF })],
      [
        "Please plan the build",
        (idOf) =>
          use("graph_create", {
            name: GRAPH,
            goal_id: idOf("goal"),
            tasks: [
              { ...node("api", "List orders by cursor", back, idOf("ct")), reviewer: "reviewer" },
              node("page", "Build the orders page", front, idOf("ct")),
            ],
          }),
      ],
      ["The decision inbox has", () => use("decision_inbox_merge", { entry_id: "page-by-cursor" })],
    ],
  };
}
