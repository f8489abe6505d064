import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/built.ts";
import { freshEnvironment, repository } from "../support/places.ts";
import { scriptedModel, use } from "../support/scripted-model.ts";

/** The commands that open the page on teams, as arguments. */
function openingCommands() {
  const [section] = readFileSync("docs/guides/teams.md", "utf8").split("\n## ");
  const lines = section.match(/^troupe team [^#\n]*/gm);
  return lines.map((line) =>
    line
      .match(/"[^"]*"|\S+/g)
      .slice(1)
      .map((word) => word.replaceAll('"', "")),
  );
}

const contract = (body, more) =>
  use("propose_contract", { title: "Orders API", body, parties: ["frontend"], topic: "orders-api", ...more });
const verdict = (verdict, comment) => (request) =>
  use("decide_contract", { contract_id: request.id("ct"), verdict, comment });

const CODE = "export const orders = (cursor) => ({ items: [], nextCursor: cursor ?? null });\n";
const TEST = `import assert from "node:assert";
import { orders } from "./orders.js";
assert.equal(orders().nextCursor, null);
console.log("orders test passed");
`;

test.each(["anthropic", "openai", "compatible"])(
  "members agree a contract and build in the workspace, with an approval, with a scripted %s model",
  async (provider) => {
    const model = await scriptedModel();
    const workspace = repository({ "package.json": '{"type":"module","scripts":{"test":"node orders.test.js"}}' });
    const troupe = cli(
      { ...(await freshEnvironment()), ...model.env, TROUPE_MODEL: `${provider}/scripted` },
      workspace,
    );

    // Each member acts on what it has been told, whichever turn that falls in.
    const react = (rules) => (request) => {
      const index = rules.findIndex(([cue]) => request.history.includes(cue));
      const [[, step] = [null, ""]] = index === 0 ? rules.splice(0, 1) : [];
      return typeof step === "function" ? step(request) : step;
    };
    model.always(
      "frontend",
      react([
        [
          "needs an orders API",
          use("ask_teammate", { to: "backend", question: "Can you give me GET /orders?", topic: "orders-api" }),
        ],
        ["version 1", verdict("reject", "It needs paging.")],
        ["version 2", verdict("approve")],
      ]),
    );
    model.always(
      "backend",
      react([
        [
          "Can you give me",
          (request) => use("answer_teammate", { question_id: request.id("msg"), text: "Yes. A contract follows." }),
        ],
        ["Can you give me", contract({ path: "/orders" })],
        [
          "It needs paging.",
          (request) => contract({ path: "/orders", paging: "cursor" }, { contract_id: request.id("ct") }),
        ],
        ["source of truth", use("write_file", { path: "orders.js", content: CODE })],
        ["Created orders.js", use("write_file", { path: "orders.test.js", content: TEST })],
        ["Created orders.test.js", use("run_command", { command: "npm test" })],
        ["orders test passed", "The orders API is built, and its test passes."],
      ]),
    );

    const commands = openingCommands();
    const verb = (name) => commands.find((words) => words[1] === name);
    for (const words of commands.slice(0, commands.indexOf(verb("post")))) await troupe(...words);
    await troupe.serve();
    const watch = troupe.start(...verb("watch"));
    await watch.shows(/Watching web-app/);
    await troupe(...verb("post"));

    const [, id] = await watch.shows(/action (apr_\w+) in web-app\n\s+backend wants to run: npm test/);
    expect(await troupe("approvals")).toContain(`troupe approvals approve|reject ${id}`);
    expect(await troupe("team", "status", "web-app")).toMatch(/backend +waiting +backend wants to run: npm test/);
    expect(model.requests.some((request) => request.latest.includes("Exit code"))).toBe(false);
    await troupe("approvals", "approve", id);
    await watch.shows(/its test passes/);

    const story = [
      "work it out and build it",
      "frontend → backend \\(question\\)",
      "backend → frontend \\(answer\\)",
      "version 1",
      "I reject .* It needs paging",
      "version 2",
      "I approve",
      "source of truth",
      "backend calls write_file orders.js",
      "wants to run: npm test",
      "The operator approved",
      "its test passes",
    ];
    expect(watch.output()).toMatch(new RegExp(story.join(".*"), "s"));
    expect(readFileSync(join(workspace, "orders.js"), "utf8")).toBe(CODE);
    expect((await troupe.json("team", "status", "web-app")).contracts).toMatchObject([
      { version: 2, status: "agreed" },
    ]);
  },
);
