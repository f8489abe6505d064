import fc from "fast-check";
import { expect, test } from "vitest";
import { isAllowedCommand, suggestedPatterns, whyNeverMatches } from "../../src/core/command-patterns.ts";
import { Output } from "../../src/workspace/commands/output.ts";
import { commitMessage } from "../../src/workspace/git/commit-message.ts";
import { allowsHost, normaliseEntry } from "../../src/workspace/network/network-list.ts";

const SPELLINGS = ["npm test *", "npm test:*", "Bash(npm test *)", "bash(npm test:*)", "'npm'  test *"];

test.each([
  "npm test",
  "npm  test -- --grep 'a; b' \"café\" src/*.js",
  "npm test 2>&1 | tail -20",
  "npm test >/dev/null 2>&1 && npm test x",
  "npm test a\nnpm test b",
  'npm test HEAD~1 stash@{0} t.py::test[a] "end$"',
  "npm test \\\n  --watch &>/dev/null;",
])("%j is allowed by each spelling of the pattern", (command) => {
  for (const pattern of SPELLINGS) expect(isAllowedCommand(command, [pattern, "tail *"])).toBe(true);
});

test.each([
  "npm testing",
  "npm test; rm -rf .",
  "npm test | sh",
  "npm test & rm x",
  "npm test\nrm x",
  "npm test $(rm x)",
  'npm test "`rm x`"',
  "npm test > package.json",
  "npm test 2>&1x",
  "npm test >/dev/null.js",
  "npm test <(rm x)",
  "npm test &>/dev/null rm x",
  "npm test ~/x",
  "npm test a@{b,c}",
  "npm test\\\ning",
  "NODE_OPTIONS=--import=x npm test",
  "npm 'test x'",
])("%j is not", (command) => {
  for (const pattern of SPELLINGS) expect(isAllowedCommand(command, [pattern, "tail *"])).toBe(false);
});

test("no unquoted syntax that runs or writes something gets past a prefix", () => {
  const plain = fc.string({ unit: fc.constantFrom(..."ab -=/.") });
  const property = (before, mark, after) => !isAllowedCommand(`npm test ${before}${mark}${after}x`, ["npm test *"]);
  fc.assert(fc.property(plain, fc.constantFrom(..."$`;&|<>()\n?{}#!"), plain, property), { numRuns: 1000 });
});

test("a pattern with more syntax than words matches as it was written", () => {
  const patterns = ["cd app && npm test *", "make > build.log", "rm '*'"];
  const allowed = ["cd app && npm test -- x", "make > build.log 2>&1", "rm '*'"];
  const others = ["cd app && npm test; rm x", "make", "rm *", "cd app"];
  expect([...allowed, ...others].filter((command) => isAllowedCommand(command, patterns))).toEqual(allowed);
  expect(patterns.map(whyNeverMatches).filter(Boolean)).toEqual([]);
});

test.each([
  "*",
  "Bash(*)",
  "Bash",
  "npm * test",
  "npm test*",
  "*test",
  "Read(src/**)",
  "Bash(npm test",
  "echo 'a *",
  "npm test | *",
])("the pattern %j can never match", (pattern) => expect(whyNeverMatches(pattern)).toContain("can never match"));

test.each([
  ["npm test -- --grep x", ["npm test *"]],
  ["npm run build:web 2>&1 | tail -5", ["npm run build:web *", "tail *"]],
  ["python3 -m pytest tests/a.py", ["python3 -m pytest *"]],
  ["node scripts/a.js one", ["node scripts/a.js *"]],
  ["node -e 'x'", []],
  ["timeout 5 npm test", []],
  ["/bin/sh -c x", []],
  ["git -C x status", []],
  ["npm test $(x)", []],
])("for %j, always allowing offers %j", (command, patterns) => expect(suggestedPatterns(command)).toEqual(patterns));

test("whatever is offered is a usable pattern that covers its command", () => {
  const piece = fc.constantFrom("npm", "run", "sh", "-m", "a.js", "x:", "*", "'a b'", "|", "&&", "2>&1", "A=b", "$x");
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 6 }), (pieces) => {
      const patterns = suggestedPatterns(pieces.join(" "));
      expect(patterns.map(whyNeverMatches).filter(Boolean)).toEqual([]);
      expect(isAllowedCommand(pieces.join(" "), patterns)).toBe(patterns.length > 0);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ["Packages", "packages"],
  ["https://Example.COM/", "example.com"],
  ["*.example.com:8443", "*.example.com:8443"],
  ["127.0.0.1:5432", "localhost:5432"],
  ["bücher.example", "xn--bcher-kva.example"],
  ...["*", "*.com", "localhost", "127.1", "0.0.0.0", "db.localhost", "example.com/path", "a b.com", "x.com:0"].map(
    (it) => [it],
  ),
])("the network entry %j is stored as %j", (written, stored) => expect(normaliseEntry(written)).toBe(stored));

test("a network list allows its own hosts and no lookalike", () => {
  const list = ["example.com", "*.cdn.example:8443", "localhost:5432"];
  const allowed = ["EXAMPLE.com.:443", "a.b.cdn.example:8443", "127.0.0.1:5432"];
  const others = [
    "www.example.com:443",
    "notexample.com:443",
    "xcdn.example:8443",
    "a.cdn.example:443",
    "localhost:5433",
  ];
  const isAllowed = (address) => allowsHost(list, address.split(":")[0], Number(address.split(":")[1]));
  expect([...allowed, ...others].filter(isAllowed)).toEqual(allowed);
});

test("a secret is blanked wherever the output is split", () => {
  const secret = "pa$$.word\nsecond line";
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom("a", "\n", "\u001b[31m", secret)),
      fc.integer({ min: 1, max: 9 }),
      (parts, size) => {
        const output = new Output(10_000, { KEY: secret });
        const text = parts.join("");
        for (let at = 0; at < text.length; at += size) output.add(text.slice(at, at + size));
        expect(output.whole()).toBe(text.replaceAll(secret, () => "[$KEY]\n[$KEY]").replaceAll("\u001b[31m", ""));
      },
    ),
  );
});

test.each([
  "    not ok 3 - totals",
  "  ● cart › totals",
  " FAIL  test/cart.test.ts > totals",
  "✖ totals (2ms)",
  "  1) cart totals:",
  "FAILED tests/test_cart.py::test_totals",
  "--- FAIL: TestTotals (0.00s)",
  "test cart::totals ... FAILED",
  "packages/cart test:  FAIL  totals",
  "src/cart.ts(3,1): error TS2322: totals",
])("an excerpt leads with %j, from the middle of a flood", (failure) => {
  const output = new Output(50_000, {});
  const passing = "ok 1 - reports an Error: fine\nnot ok 2 - later # TODO\n".repeat(5000);
  output.add(`${passing}${failure}\n  expected 3\n${passing}`);
  const excerpt = output.excerpt(4000, true);
  expect(excerpt.split("\n").slice(0, 3)).toEqual(["The failures:", `[line 10001] ${failure}`, "  expected 3"]);
  expect(excerpt.length).toBeLessThan(4200);
});

test("a commit message has no control character, and no line that git would read as a trailer", () => {
  const piece = fc.constantFrom(
    "Signed-off-by",
    ":",
    " ",
    "x",
    "\n",
    "\r",
    "\t",
    "\u001b",
    "\u2028",
    "\u202e",
    "\u200b",
    "---",
  );
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(text, text, (subject, body) => {
      const [title, ...rest] = commitMessage(subject, body).split("\n");
      expect(title + rest.join("")).not.toMatch(/[\p{Cc}\p{Cf}\u2028]/u);
      expect(rest.filter((line) => /^\s*([\w-]+\s*:|---)/.test(line))).toEqual([]);
    }),
    { numRuns: 1000 },
  );
});
