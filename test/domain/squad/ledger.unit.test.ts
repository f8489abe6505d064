import fc from "fast-check";
import { expect, test } from "vitest";
import { dateIn } from "../../../src/domain/squad/bylines.ts";
import { readHistory, readLedger } from "../../../src/domain/squad/record-parser.ts";

const shapes = [
  (word) => `# Decision: ${word}`,
  (word) => `## ${word} (Vega, 2026-01-02)`,
  (word) => `### 2026-01-02: ${word}`,
  (word) => `#### ${word}`,
  (word) => `## Active Decisions\n\n${word}`,
  (word) => `### Context\n\n${word}`,
  (word) => `## Learnings\n\n- ${word}`,
  (word) => `- ${word}\n  - and more`,
  (word) => `\`\`\`\n# ${word}\n\`\`\``,
  (word) => `| Decision | Why |\n|---|---|\n| ${word} | so |`,
  (word) => `${word}\n\n---`,
];

test("every word of a ledger or a history is kept, however its parts are put together", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...shapes), { maxLength: 14 }), (parts) => {
      const text = parts.map((shape, index) => shape(`word${index}x`)).join("\n\n");
      for (const found of [readLedger(text, (name) => (name === "Vega" ? name : undefined)), readHistory(text)]) {
        for (const index of parts.keys()) expect(JSON.stringify(found)).toContain(`word${index}x`);
      }
    }),
    { numRuns: 500 },
  );
});

test("a date is read in its usual spellings, but not where it could mean two days", () => {
  for (const text of ["2026-03-02", "2026/03/02", "March 2, 2026", "2 Mar 2026", "2026-03-02T00-00-00Z"])
    expect(dateIn(text)).toBe(Date.UTC(2026, 2, 2));
  expect(dateIn("03/02/2026")).toBeUndefined();
});

test("a heading that was pasted with no-break spaces or colour codes is still a heading", () => {
  const { decisions } = readLedger(
    "##\u00a0Use UTC\nAlways.\n\n\u001b[1m## Use cursors\u001b[0m\nMostly.",
    () => undefined,
  );
  expect(decisions.map(({ title }) => title)).toEqual(["Use UTC", "Use cursors"]);
});

test("among dated entries, an undated heading at their level is part of the entry above it", () => {
  const ledger = `# Decisions

### 2026-01-02: Page by cursor
Offsets skip rows.

### Future Scope
Sorting comes later.

### 2026-01-03: Use REST
It is enough.

### Cache nothing
**What:** No cache yet.`;
  const text = JSON.stringify(readLedger(ledger, () => undefined));
  expect(text.match(/(?<="title":")[^"]+/g)).toEqual(["Page by cursor", "Use REST", "Cache nothing"]);
  expect(text).toContain("Offsets skip rows.\\n\\n### Future Scope\\nSorting comes later.");
});
