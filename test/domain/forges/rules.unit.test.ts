import fc from "fast-check";
import { expect, test } from "vitest";
import { inertMarkdown, inertPlainText, visibleText } from "../../../src/core/forge-text.ts";
import { parseRemote } from "../../../src/domain/forges/address.ts";
import { describePull, fillTemplate } from "../../../src/domain/forges/pull-description.ts";
import { ciOf, mayMerge, verdictsOf } from "../../../src/domain/forges/pull-rules.ts";

test.each([
  ["https://github.com/acme/shop.git", "https://github.com"],
  ["https://me:secret@GitHub.com/acme/shop/", "https://github.com"],
  ["git@github.com:acme/shop.git", "https://github.com"],
  ["ssh://git@ssh.github.com:443/acme/shop.git", "https://github.com"],
  ["ssh://git@code.example.com:2222/acme/shop", "https://code.example.com"],
  ["http://localhost:3000/gitea/acme/shop.git", "http://localhost:3000/gitea"],
])("%s is acme/shop on %s", (remote, url) => {
  expect(parseRemote(remote)).toEqual({ url, repository: "acme/shop" });
});

test.each(["", "../shop", "/srv/acme/shop.git", "file:///srv/acme/shop.git"])("%j is on no forge", (remote) => {
  expect(parseRemote(remote)).toBeUndefined();
});

const CLOSES = /\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+(#\d|[\w-]+\/[\w-]+#\d|https:|GH-\d)/i;
const PIECES = [
  "Fixes",
  "closed:",
  "RESOLVE",
  " ",
  "\n",
  "#12",
  "a/b#3",
  "GH-4",
  "https://example.com/a/b/issues/5",
  "@ann",
  "&#64;",
  "<!--",
  "![",
  "/merge",
  "word",
];
const membersText = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(""));

test("whatever a member writes, it reads the same, and mentions, closes, commands and hides nothing", () => {
  fc.assert(
    fc.property(membersText, (text) => {
      const inert = inertMarkdown(text);
      expect(inert.replaceAll("\u200b", "")).toBe(text);
      expect(inert).not.toMatch(CLOSES);
      expect(inert).not.toMatch(/@\w|&#|<!|!\[|^\s*\/\w/m);
      expect(inertPlainText(text)).not.toMatch(CLOSES);
    }),
    { numRuns: 1000 },
  );
});

test("a commit's message keeps its words, and what a forge hides is not read", () => {
  expect(inertPlainText("Fixes #7 for @ann, with @types/node. Mail a@b.c")).toBe(
    "Fixes issue #7 for `@ann`, with `@types/node`. Mail a@b.c",
  );
  expect(inertPlainText("Fix 3 typos")).toBe("Fix 3 typos");
  expect(visibleText("Shown<!-- hidden -->\r\ntoo\u{e0041}\n<!-- to the end")).toBe("Shown\ntoo");
  for (const shown of ["It hangs on `<!--`, and `-->` too", "```html\n<!-- a sample -->\n```", "A bare <!-- in a line"])
    expect(visibleText(shown)).toBe(shown);
});

test("with no template the parts get their own headings, and a template loses none of its lines", () => {
  const parts = [
    { heading: "What changed", fits: /summary/i, text: "A" },
    { heading: "Checks", fits: /test/i, text: "B" },
  ];
  expect(fillTemplate("", parts)).toBe("## What changed\n\nA\n\n## Checks\n\nB");
  expect(fillTemplate("```\n# test\n```\n# Summary", parts)).toBe("```\n# test\n```\n# Summary\n\nA\n\n## Checks\n\nB");
});

test("a merge needs a writer's approval of the head, nobody against, and a passed check with none failing or pending", () => {
  const checks = fc.array(fc.record({ state: fc.constantFrom("success", "failure", "pending", "skipped") }), {
    maxLength: 3,
  });
  const state = fc.constantFrom("approved", "changes_requested", "commented", "dismissed", "draft");
  const reviews = fc.array(
    fc.record({ author: fc.constantFrom("ann", "bob"), state, commit: fc.constantFrom("old", "head") }),
    { maxLength: 4 },
  );
  let merges = 0;
  fc.assert(
    fc.property(checks, reviews, (results, given) => {
      const pull = { state: "open", head: "head", ci: ciOf(results), reviews: verdictsOf(given, "head") };
      const last = ["ann", "bob"].map((name) =>
        given.findLast((it) => it.author === name && !["commented", "draft"].includes(it.state)),
      );
      const states = results.map((it) => it.state);
      const isGreen = states.includes("success") && !states.includes("failure") && !states.includes("pending");
      const isApproved =
        last.some((it) => it?.state === "approved" && it.commit === "head") &&
        !last.some((it) => it?.state === "changes_requested");
      expect(mayMerge(pull, pull)).toBe(isGreen && isApproved);
      expect(mayMerge(pull, { ...pull, head: "old" })).toBe(false);
      merges += Number(isGreen && isApproved);
    }),
    { numRuns: 2000 },
  );
  expect(merges).toBeGreaterThan(0);
});

test("a pull request opens with what changed, whole, and gives the goal apart", () => {
  const summary = `${"It adds a flag. ".repeat(60)}Read this before you merge.`;
  const result = {
    goal: "Add a flag",
    tasks: [{ summary, status: "completed", member: "dev" }],
    checks: [],
    findings: [],
    cost: { dollars: 1, inputTokens: 1, outputTokens: 1 },
  };
  expect(describePull(result, 7, "")).toContain(
    `Closes #7\n\n## What changed\n\n- ${summary} (dev)\n\n## Goal\n\n> Add a flag`,
  );
});
