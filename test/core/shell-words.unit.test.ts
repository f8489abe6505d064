import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { onlyReads, plainCommands } from "../../src/core/shell-words.ts";

test("whatever is taken for one plain command has the words that a shell finds in it", () => {
  const line = fc.string({ unit: fc.constantFrom(..."ab '\"\\$`;|&\n#~(<>{}!"), maxLength: 8 });
  const lines = fc.sample(line, 5000).filter((text) => text && plainCommands(text)?.length === 1);
  expect(lines.length).toBeGreaterThan(50);
  const { stdout } = execaSync("sh", {
    input: lines.map((text) => `printf '%s\\001' ${text}\nprintf '\\002'`).join("\n"),
  });
  expect(
    stdout
      .split("\x02")
      .slice(0, -1)
      .map((words) => words.split("\x01").slice(0, -1)),
  ).toEqual(lines.map((text) => plainCommands(text)[0]));
});

test.each(["cat a.txt", "rg -n 'a$' src | head -20", "nl -ba a.ts | sed -n '10,20p'", "git diff --stat && ls *.md"])(
  "%s only reads",
  (line) => {
    expect(onlyReads(line)).toBeDefined();
  },
);

test.each([
  "cat a > b",
  "cat $(id)",
  'cat "`id`"',
  "cat a\nrm a",
  "cat a & rm a",
  "ls | xargs rm",
  "cat ~/x",
  "catch a",
  "'cat x' a",
  "A=b cat a",
  "cat a;;",
  "find . -delete",
  "find . -exec rm a +",
  "rg --pre=sh a",
  "git diff --output=a",
  "git -c a=b diff",
  "git commit",
  "sed -n '1p;w a' b",
  "sed -n 1p -i a",
])("%s may do more", (line) => {
  expect(onlyReads(line)).toBeUndefined();
});
