// The demo's repository, and what its two members write in it. The tests are real, and the host runs them.

export const CHECK = "node --test";

const TEAM_FILE = `name: shop
permission: edits
check: ${CHECK}
ask_timeout: 1h
resume_tasks: true
budget:
  dollars: 10
members:
  - name: frontend
    role: frontend-engineer
  - name: backend
    role: backend-engineer
  - name: reviewer
    role: code-reviewer
`;

export const STARTING_FILES = {
  "troupe.yaml": TEAM_FILE,
  "package.json": '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  "README.md": "# Shop\n\nA throwaway repository for Troupe's demo.\n",
};

export const API = `export function listOrders(orders, { cursor = 0, limit = 20 } = {}) {
  const later = orders.filter((order) => order.id > cursor);
  const items = later.slice(0, limit);
  return { items, nextCursor: later.length > limit ? items.at(-1).id : null };
}
`;

export const API_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { listOrders } from "./api.js";

test("a removed order does not shift the next page", () => {
  const orders = [1, 2, 3, 4].map((id) => ({ id }));
  const { nextCursor } = listOrders(orders, { limit: 2 });
  const page = listOrders(orders.slice(1), { cursor: nextCursor, limit: 2 });
  assert.deepEqual(page, { items: [{ id: 3 }, { id: 4 }], nextCursor: null });
});
`;

export const PAGE = `export function ordersPage({ items, nextCursor }) {
  if (items.length === 0) return "<p>No orders yet.</p>";
  const rows = items.map(({ id }) => \`<li>Order \${id}</li>\`).join("");
  const more = nextCursor === null ? "" : \`<a href="?cursor=\${nextCursor}">More</a>\`;
  return \`<ul>\${rows}</ul>\${more}\`;
}
`;

export const PAGE_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { ordersPage } from "./page.js";

test("only a page with a next cursor links on", () => {
  assert.match(ordersPage({ items: [{ id: 7 }], nextCursor: 7 }), /cursor=7/);
  assert.doesNotMatch(ordersPage({ items: [{ id: 7 }], nextCursor: null }), /More/);
});
`;
