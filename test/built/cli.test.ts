import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/built.ts";
import { folder, freshEnvironment, repository } from "../support/places.ts";

test("with no host, commands work on the state folder, and a host picks up from there", async () => {
  const env = await freshEnvironment();
  const workspace = repository({ "src/a.txt": "" });
  const troupe = cli(env, join(workspace, "src"));
  expect(await troupe.json("team", "create", "shop", "--topic-budget", "5", "--ask-timeout", "2m")).toMatchObject({
    workspace,
    topicBudget: 5,
    askTimeout: 120,
  });
  await troupe("team", "add", "shop", "ann");
  await troupe("team", "add", "shop", "bob");
  const posted = await troupe.run(["team", "post", "shop", "-", "--to", "ANN"], { input: "From\r\nstdin\r\n" });
  expect(posted.stderr).toContain("No host is running");
  await troupe("team", "remove", "shop", "bob");
  expect(statSync(join(env.TROUPE_HOME, "token")).mode & 0o777).toBe(0o600);

  const host = await troupe.serve();
  expect((await fetch(`${host.url}/healthz`)).status).toBe(200);
  expect((await troupe.json("team", "feed", "shop")).items[0].text).toBe("From\nstdin");
  expect(await troupe("team", "status", "shop")).toMatch(/ann +waiting +No model is set/);
  expect(await troupe.run(["serve", "--port", "0"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Another host"),
  });
  expect((await host.stop()).exitCode).toBe(0);
});

test("a refusal exits 1 with its cause, and bad usage exits 2", async () => {
  const env = await freshEnvironment();
  const run = (args, more) => cli({ ...env, ...more }).run(args);
  expect(await run(["team", "status", "nope"])).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: 'No team "nope". Teams: none.',
  });
  expect(await run(["serve"], { TROUPE_MODEL: "gpt" })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^TROUPE_MODEL: must be/),
  });
  const damaged = { TROUPE_HOME: folder({ "troupe.sqlite3": "This is no database. ".repeat(50) }) };
  expect(await run(["team", "list"], damaged)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^Cannot open .*not a database/),
  });
  for (const args of [
    ["team", "staus"],
    ["team", "add", "x"],
    ["serve", "--port", "http"],
    ["team", "create", "x", "--topic-budget", "many"],
  ]) {
    expect((await run(args)).exitCode).toBe(2);
  }
});

test("a charter file reads the same however it was saved, or says why not", async () => {
  const text = "# Café\n\nOwn the menu.";
  const files = folder({
    "windows.md": `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`,
    "utf16.md": Buffer.from(`\ufeff${text}`, "utf16le"),
  });
  const troupe = cli(await freshEnvironment(), files);
  await troupe("team", "create", "shop");
  await troupe("team", "add", "shop", "ann", "--charter-file", "windows.md");
  expect(await troupe("team", "charter", "shop", "ann")).toBe(text);
  await expect(troupe("team", "edit", "shop", "ann", "--charter-file", "utf16.md")).rejects.toThrow(
    "utf16.md is not UTF-8",
  );
});

test("an escalation is listed and answered from the command line", async () => {
  const env = await freshEnvironment();
  const troupe = cli(env);
  await troupe("team", "create", "shop");
  await troupe("team", "add", "shop", "ann", "--backend", "external");
  const ann = cli({ ...env, TROUPE_TOKEN: await troupe("token", "create", "--team", "shop", "--member", "ann") });
  await ann("call", "message_teammate", JSON.stringify({ kind: "escalation", text: "Red or \u001b[2Jblue?" }));

  const listed = await troupe("approvals");
  expect(listed).toContain("Red or \\u{1b}[2Jblue?");
  await troupe("question", "answer", listed.match(/apr_\w+/)[0], "Blue,", "please.");
  expect(JSON.parse(await ann("call", "mail_read")).items).toMatchObject([{ from: "operator", text: "Blue, please." }]);
  expect((await troupe.json("approvals")).items).toEqual([]);
});
