import { expect, test } from "vitest";
import { gistOf } from "../../../src/domain/tasks/review/graph-result.ts";

test("a summary goes into a commit message by its first paragraph, and in whole sentences", () => {
  expect(gistOf("It adds\na flag\n\nNot checked: Windows.")).toBe("It adds a flag");
  expect(gistOf("It edits a.js today. ".repeat(100))).toMatch(/^(It edits a\.js today\. ){27}It edits a\.js today\.$/);
  expect(gistOf("x".repeat(5000)).length).toBeLessThan(602);
});
