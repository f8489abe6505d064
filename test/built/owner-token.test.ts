import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { createAtomically } from "../../src/core/atomic-write.ts";
import { cli, MAIN } from "../support/built.ts";
import { folder, freshEnvironment, read, test, write } from "../support/places.ts";
import { hasPrlimit } from "../support/programs.ts";

test("the token is made once, and only the user can read it", async () => {
  const env = await freshEnvironment();
  const token = await cli(env)("token", "owner");
  expect(await cli(env)("token", "owner")).toBe(token);
  expect(statSync(join(env.TROUPE_HOME, "token")).mode & 0o777).toBe(0o600);
});

test("a process that loses the race to create the token leaves the winner's, and nothing else", () => {
  const home = folder({ token: "First" });
  createAtomically(join(home, "token"), "Second", 0o600);
  expect(read(home, "token")).toBe("First");
  expect(readdirSync(home)).toEqual(["token"]);
});

test.skipIf(!hasPrlimit)("a token that finds no room on the disk is made by the next command", async () => {
  const env = await freshEnvironment();
  const options = { env, extendEnv: false, reject: false };
  const withNoRoom = () => execa("prlimit", ["--fsize=0", process.execPath, MAIN, "token", "owner"], options);
  expect(await withNoRoom()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^Cannot write .*disk may be full.*$/),
  });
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
