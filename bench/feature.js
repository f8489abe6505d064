// The input that one small feature costs, beside release 0.1.0. The model is scripted, and does the same on both: the Coordinator
// plans two tasks, the first fails its check once, the second is reviewed, and the Scribe files a lesson, which the Coordinator
// merges. Whenever its script is used up, a member has nothing to add. Nobody reads the feed or the inbox, though 0.1.0 asks for
// both. With REQUESTS=FOLDER, this build's requests are saved there.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execaSync } from "execa";
import { note, verdict } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";
import { releasedMain } from "./support/released.js";
import { clientOf, MAIN, serverProcess } from "./support/serving.js";
import { wireModel } from "./support/wire-model.js";

const GOAL = "Let a cart take a percentage discount, and print the discount on the receipt.";

const FILES = {
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/cart.js": `export class Cart {
  lines = [];

  add(name, cents, count = 1) {
    this.lines.push({ name, cents, count });
  }

  total() {
    return this.lines.reduce((sum, { cents, count }) => sum + cents * count, 0);
  }
}
`,
  "src/receipt.js": `const money = (cents) => (cents / 100).toFixed(2);

export function receipt(cart) {
  const rows = cart.lines.map(({ name, cents, count }) => [count, name, money(cents * count)].join(" "));
  return [...rows, "Total " + money(cart.total())].join("\\n");
}
`,
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";

test("a total is a whole number of cents", () => {
  const cart = Object.assign(new Cart(), { percentOff: 15 });
  cart.add("tea", 333);
  assert.ok(Number.isInteger(cart.total()));
});
`,
};

function repository() {
  const cwd = scratchFolder();
  for (const folder of ["src", "test"]) mkdirSync(join(cwd, folder));
  for (const [path, content] of Object.entries(FILES)) writeFileSync(join(cwd, path), content);
  const git = (...args) =>
    execaSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], { cwd });
  for (const args of [
    ["init", "-b", "main"],
    ["add", "."],
    ["commit", "-m", "Start"],
  ])
    git(...args);
  return cwd;
}

const use = (tool, input) => ({ tool, input });
const edit = (path, old_text, new_text) => use("edit_file", { path, old_text, new_text });
const task = (key, subject, description, more) => ({
  key,
  subject,
  description,
  assignee: "dev",
  mutates: true,
  ...more,
});

/** By member, the steps of each of its turns. */
const script = () => ({
  Coordinator: [
    [
      use("read_file", { path: "src/cart.js" }),
      use("graph_create", {
        name: "Discounts",
        tasks: [
          task("cart", "Take a percentage off the total", "Add percentOff to Cart, and apply it in total()."),
          task("receipt", "Print the discount", "Add a line above the total.", {
            after: ["cart"],
            reviewer: "reviewer",
          }),
        ],
      }),
    ],
    [use("decision_inbox_merge", { entry_id: "whole-cents" })],
  ],
  dev: [
    [
      use("find_files", {}),
      use("read_file", { path: "src/cart.js" }),
      edit("src/cart.js", "  lines = [];", "  lines = [];\n  percentOff = 0;"),
      edit("src/cart.js", "cents * count, 0);", "cents * count, 0) * (1 - this.percentOff / 100);"),
      use("task_submit", { summary: "Cart has percentOff, which total() applies." }),
    ],
    [
      use("read_file", { path: "test/cart.test.js" }),
      edit("src/cart.js", "return this.lines", "const exact = this.lines"),
      edit("src/cart.js", "/ 100);", "/ 100);\n    return Math.round(exact);"),
      use("task_submit", { summary: "total() applies percentOff, and rounds to whole cents." }),
    ],
    [
      use("read_file", { path: "src/receipt.js" }),
      edit(
        "src/receipt.js",
        "  return [",
        '  if (cart.percentOff) rows.push("Discount " + cart.percentOff + "%");\n  return [',
      ),
      use("task_submit", { summary: "The receipt shows the discount when there is one." }),
    ],
  ],
  reviewer: [
    [
      use("read_file", { path: "src/receipt.js" }),
      use("task_submit", { outcome: "approve", summary: "It is right, but has no test." }),
    ],
  ],
  Scribe: [
    [
      use("decision_inbox_submit", {
        slug: "whole-cents",
        type: "learning",
        content: "Totals are rounded to whole cents.",
      }),
    ],
  ],
});

async function requestsOf(main) {
  const [turns, steps, requests] = [script(), {}, []];
  const model = await wireModel((body, { to }) => {
    const { messages } = JSON.parse(body);
    if (messages.at(-1).role === "user" && !steps[to]?.length) steps[to] = turns[to].shift();
    const lastCall = messages.at(-1).role === "tool" && messages.at(-2).tool_calls?.[0].function.name;
    requests.push({ to, body, followsSubmit: lastCall === "task_submit" });
    return steps[to]?.shift() ?? { content: "[no reply]" };
  });
  const host = await serverProcess([main, "serve", "--port", "0", "--no-open"], freshEnvironment(model));
  const call = clientOf(host.url);
  const { id: project_id } = await call("team_create", {
    name: "shop",
    workspace: repository(),
    permission: "edits",
    check: "node --test",
  });
  await call("team_member_add", { project_id, name: "dev", role_id: "software-engineer" });
  await call("team_member_add", { project_id, name: "reviewer", role_id: "code-reviewer" });
  const until = async (name, isSo) => {
    for (const end = Date.now() + 120_000; Date.now() < end; await setTimeout(200)) {
      const value = await call(name, { project_id });
      if (isSo(value)) return value;
    }
    throw new Error(`The script did not get through: ${JSON.stringify(await call("team_feed", { project_id }))}`);
  };
  const isIdle = ({ members }) => members.every(({ state, hasMail }) => state === "idle" && !hasMail);
  await call("graph_draft", { project_id, goal: GOAL });
  const { items } = await until("graph_list", (list) => list.items.length > 0);
  await until("team_status", isIdle);
  await call("graph_start", { project_id, graph_id: items[0].id });
  await until("decision_list", (list) => list.items.length > 0);
  await until("team_status", isIdle);
  const { content: charter } = await call("team_member_get_charter", { project_id, member_name: "dev" });
  await host.stop();
  return {
    requests,
    figures: {
      calls: requests.length,
      characters: requests.reduce((sum, { body }) => sum + body.length, 0),
      afterSubmit: requests.filter(({ followsSubmit }) => followsSubmit).length,
      workersFirst: requests.find(({ to }) => to === "dev").body.length - JSON.stringify(charter).length,
    },
  };
}

const { figures: released } = await requestsOf(await releasedMain());
const { figures: troupe, requests } = await requestsOf(MAIN);
for (const [index, { to, body }] of process.env.REQUESTS ? requests.entries() : [])
  writeFileSync(join(process.env.REQUESTS, `${String(index + 1).padStart(2, "0")}-${to}.json`), body);
note({ troupe, released });
verdict("Characters in a worker's first request, charter aside", troupe.workersFirst, { atMost: 8000 });
verdict("Model calls after task_submit", troupe.afterSubmit, { atMost: 0 });
verdict("Input characters, beside the released version", troupe.characters / released.characters, { atMost: 0.5 });
