import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { cli, MAIN } from "../support/built.ts";
import { freshEnvironment, read, test, write } from "../support/places.ts";
import { hasPrlimit } from "../support/programs.ts";

test("commands that start together in a new state folder share one token, which only the user can read", async () => {
  const env = await freshEnvironment();
  const tokens = await Promise.all(Array.from({ length: 4 }, () => cli(env)("token", "owner")));
  expect(new Set(tokens)).toEqual(new Set([read(env.TROUPE_HOME, "token").trim()]));
  expect(readdirSync(env.TROUPE_HOME)).toEqual(["token"]);
  expect(statSync(join(env.TROUPE_HOME, "token")).mode & 0o777).toBe(0o600);
});

test.skipIf(!hasPrlimit)("a token that finds no room on the disk is made by the next command", async () => {
  const env = await freshEnvironment();
  const options = { env, extendEnv: false, reject: false };
  const withNoRoom = () => execa("prlimit", ["--fsize=0", process.execPath, MAIN, "token", "owner"], options);
  expect(await withNoRoom()).toMatchObject({ exitCode: 1, stdout: "" });
  expect(readdirSync(env.TROUPE_HOME)).toEqual([]);

  expect(await cli(env).json("team", "list")).toMatchObject({ items: [] });
  expect((await withNoRoom()).stdout).toBe(read(env.TROUPE_HOME, "token").trim());
});

test("an empty token file is refused, with the way to get a new one", async () => {
  const env = await freshEnvironment();
  write(env.TROUPE_HOME, { token: "\n" });
  expect(await cli(env).run(["team", "list"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/token is empty\. Delete it/),
  });
});
