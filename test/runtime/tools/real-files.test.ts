import { chmodSync, linkSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { commandWorld } from "../../support/commands.ts";
import { folder, read, repository, test } from "../../support/places.ts";
import { hasPrlimit } from "../../support/programs.ts";
import { use } from "../../support/scripted-model.ts";

const edit = (path, old_text, new_text) => use("edit_file", { path, old_text, new_text });

test.skipIf(!hasPrlimit)("a write that the disk cannot take leaves the file whole", async () => {
  const place = folder({ "a.txt": "whole" });
  const script = `import { writeAtomically } from "#built/core/atomic-write.js";
    writeAtomically(process.argv[1], "x".repeat(10_000));`;
  const node = [process.execPath, "--input-type=module", "-e", script, join(place, "a.txt")];
  await expect(execa("prlimit", ["--fsize=5000:", ...node])).rejects.toThrow("EFBIG");
  expect([readdirSync(place), read(place, "a.txt")]).toEqual([["a.txt"], "whole"]);
});

test("an edit replaces the file in one step, and never writes into it", async () => {
  const world = await commandWorld({ workspace: folder({ "a.txt": "one" }) });
  linkSync(join(world.workspace, "a.txt"), join(world.workspace, "before.txt"));
  await world.does(edit("a.txt", "one", "two"));
  expect(["a.txt", "before.txt"].map((name) => read(world.workspace, name))).toEqual(["two", "one"]);
});

test("a file keeps its mark, its line endings and its mode", async () => {
  const files = {
    "a.cs": "\ufeffone\r\ntwo\r\n",
    "mixed.txt": "a\r\nb\r\nc\nd\n",
    "old.txt": "a\rb\r",
    "run.sh": "a\n",
  };
  const world = await commandWorld({ workspace: folder(files) });
  chmodSync(join(world.workspace, "run.sh"), 0o775);
  const [first] = await world.does(
    use("read_file", { path: "a.cs", lines: 1 }),
    use("write_file", { path: join(world.workspace, "a.cs"), content: "three\nfour\n" }),
    edit("mixed.txt", "a\nb", "x\ny\nz"),
    edit("mixed.txt", "c\nd", "e\nf"),
    edit("old.txt", "a\nb", "c\nd"),
    edit("run.sh", "a", "b"),
  );
  expect(first).toMatch(/^one\r\n/);
  expect(Object.keys(files).map((name) => readFileSync(join(world.workspace, name), "utf8"))).toEqual([
    "\ufeffthree\r\nfour\r\n",
    "x\r\ny\r\nz\r\ne\nf\n",
    "c\rd\r",
    "b\n",
  ]);
  expect(statSync(join(world.workspace, "run.sh")).mode & 0o777).toBe(0o775);
});

test("files are found and read by the names that real projects have", async () => {
  const names = ["app/[...slug]/page.tsx", "app/(shop)/[id]/a b.ts", "docs/cafe\u0301.md"];
  const world = await commandWorld({ workspace: folder(Object.fromEntries(names.map((name) => [name, "text"]))) });
  const find = (pattern) => use("find_files", { pattern });
  const steps = [find("app/[...slug]/*"), find(`${world.workspace}/app/(shop)/[id]/**`), find("docs/[a-c]*")];
  expect(await world.does(...steps, use("read_file", { path: "docs/caf\u00e9.md" }))).toEqual([...names, "text"]);
});

test("search finds a match beside a Latin-1 byte and in a very long line, and an edit damages neither", async () => {
  const world = await commandWorld({
    workspace: folder({ "min.js": `${"x".repeat(50_000)}needle${"y".repeat(50_000)}` }),
  });
  writeFileSync(join(world.workspace, "old.c"), "/* caf\xe9 */\nneedle\n", "latin1");
  const [found, edited] = await world.does(use("search_files", { pattern: "needle" }), edit("old.c", "needle", "pin"));
  expect(found).toMatch(/^min\.js:1: …x+needley+…\nold\.c:2: needle$/);
  expect(edited).toContain("is not UTF-8");
});

test("a member gets the root's guide, what guides import, and a folder's guide when it touches a file there", async () => {
  const root = repository({
    "AGENTS.md": "Root rule. See @docs/rules.md, not `@docs/code.md`, nor @secret.env or @../outside.md.",
    "docs/rules.md": "\ufeffImported rule.\r\n@../AGENTS.md",
    "docs/code.md": "Quoted rule.",
    "secret.env": "Secret rule.",
    "app/CLAUDE.md": "App rule. @AGENTS.md",
    "app/api/AGENTS.md": "Nested rule.",
    "app/api/v1/a.ts": "code",
  });
  const world = await commandWorld({ workspace: join(root, "app") });
  const readIt = use("read_file", { path: "api/v1/a.ts" });
  const [first, second] = await world.does(readIt, readIt);
  expect(world.model.requests[0].system.match(/[A-Z]\w+(?= rule\.)/g)).toEqual(["Root", "Imported", "App"]);
  expect([first.match(/[A-Z]\w+(?= rule\.)/g), second]).toEqual([["Nested"], "code"]);
});

test("skills are found in groups, with front matter as people write it", async () => {
  const workspace = folder({
    "skills/web/forms/SKILL.md":
      "\ufeff\r\n---\r\nName: forms\r\ndescription: Use when: a form\r\n  is added\r\n---\r\nBody",
    "skills/web/forms/upload/SKILL.md":
      "---\nname: 'upload'\nhint: [a] [b]\ndescription: >\n  Sends\n  files\n---\nBody",
    "templates/skills/a/SKILL.md": "A template.",
    "plugins/kit/skills/todo/skill.md": "<!-- Licence -->\n---\n# A comment\ndescription: [TODO: say when]\n---\nBody",
  });
  const { found, skipped } = await (await commandWorld({ workspace })).call("skill_scan");
  expect([found.map(({ name, description }) => [name, description]), skipped]).toEqual([
    [
      ["forms", "Use when: a form is added"],
      ["upload", "Sends files"],
      ["todo", "TODO: say when"],
    ],
    [{ path: "templates/skills", reason: expect.stringContaining("not in a usual folder") }],
  ]);
});
