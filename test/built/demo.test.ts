import { existsSync, readdirSync } from "node:fs";
import { execa } from "execa";
import { expect } from "vitest";
import { browserTest, openApp } from "../support/browser.ts";
import { cli } from "../support/built.ts";
import { folder, git, test } from "../support/places.ts";

/** A user with a store, a key and a database of their own, none of which the demo may touch. */
const userEnvironment = () => ({
  PATH: process.env.PATH,
  HOME: folder(),
  TROUPE_HOME: folder(),
  TROUPE_TOKEN: "dummy-user-token",
  TROUPE_DATABASE_URL: "not even a URL",
  TROUPE_MODEL: "anthropic/unused",
  TROUPE_URL: "nowhere",
});

test("the demo plays its whole story, says that it is scripted, and leaves nothing behind", async () => {
  const env = userEnvironment();

  const output = await cli(env)("demo", "--no-open", "--fast", "--exit");

  const story = [
    "model is scripted",
    "troupe run",
    "\\(question\\)",
    "I reject",
    "Agreed: contract",
    "Merged as \\w+, checked",
    "Merged as \\w+, checked",
    "troupe graph request-changes",
    "Merged as \\w+, checked",
    "troupe graph land",
    "escalation apr_",
    "decision: Lists page by cursor",
  ];
  expect(output).toMatch(new RegExp(story.join(".*"), "s"));
  expect(output).not.toContain("My script ends here");
  expect([readdirSync(env.HOME), readdirSync(env.TROUPE_HOME)]).toEqual([[], []]);
  expect(existsSync(/It works in (.+), which/.exec(output)[1])).toBe(false);
});

browserTest("the demo is live in the web app, where its question is answered", async () => {
  const demo = cli(userEnvironment()).start("demo", "--no-open", "--fast");
  const [, workspace, link] = await demo.shows(/It works in (.+?), which.*works once: (\S+)\n/s);
  const { origin, pathname, search, hash } = new URL(link);
  const page = await openApp({ url: origin }, pathname + search + hash, { signedOut: true });

  await page.sees("The model is scripted");
  await demo.shows(/has a question for you/);
  expect(git(workspace, "ls-files").split("\n")).toEqual(expect.arrayContaining(["api.test.js", "page.test.js"]));
  expect(git(workspace, "show", "main:api.js")).toContain("Math.min(limit, 100)");
  await page.sees("Should cancelled orders show");
  await page.getByRole("button", { name: "asks you" }).click();
  await page.write("Your answer", "Show them, greyed out.");
  await page.field("Your answer").press("Control+Enter");

  await page.sees("My script ends here");
  expect((await demo.stop("SIGINT")).exitCode).toBe(0);
});

test("the line that the demo ends on answers its question, as printed", async () => {
  const env = { PATH: process.env.PATH, HOME: folder() };
  const demo = cli(env).start("demo", "--no-open", "--fast");
  const [, line] = await demo.shows(/in another terminal:\n(.+)\n/);

  await execa(line, { shell: true, env, extendEnv: false });

  await demo.shows(/My script ends here/);
  expect(readdirSync(env.HOME)).toEqual([]);
});
