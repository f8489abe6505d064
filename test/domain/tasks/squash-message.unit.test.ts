import { expect, test } from "vitest";
import { gistOf } from "../../../src/domain/tasks/review/graph-result.ts";

test("a summary goes into a commit message on one line, and in whole sentences", () => {
  expect(gistOf("Done.\n\nIt adds\na flag")).toBe("Done. It adds a flag");
  expect(gistOf("It edits a.js today. ".repeat(100))).toMatch(/^(It edits a\.js today\. ){27}It edits a\.js today\.$/);
  expect(gistOf("x".repeat(5000)).length).toBeLessThan(602);
});
