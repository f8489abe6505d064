import { expect, test } from "vitest";
import { ignoredInWords } from "../../../src/domain/tasks/graphs/left-out-files.ts";

test("caches are named by their folder, but a file that may be an edit is named itself", () => {
  const caches = ["node_modules/.cache/nyc/a.js", "lib/__pycache__/a.pyc"];
  expect(ignoredInWords(caches)).toMatch(/: node_modules\/, lib\/__pycache__\/\.$/);
  expect(ignoredInWords([...caches, "node_modules/left-pad/index.js"])).toContain("node_modules/left-pad/index.js");
});
