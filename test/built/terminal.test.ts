import { execa } from "execa";
import { expect } from "vitest";
import { cli, MAIN } from "../support/built.ts";
import { freshEnvironment, test } from "../support/places.ts";

test("a dash reads standard input, as an argument or as an option's text", async () => {
  const troupe = cli(await freshEnvironment());
  await troupe("team", "create", "shop");
  const create = async (...args) =>
    JSON.parse((await troupe.run(["task", "create", "shop", "--json", ...args], { input: "Piped\r\n" })).stdout);

  expect(await create("-")).toMatchObject({ subject: "Piped" });
  expect(await create("Typed", "--description", "-")).toMatchObject({ subject: "Typed", description: "Piped" });
});

test("a table fits a terminal, and loses no word", async () => {
  const env = await freshEnvironment();
  const narrow = ["--import", "data:text/javascript,process.stdout.columns=80", MAIN, "catalog", "roles"];
  const { stdout } = await execa(process.execPath, narrow, { env, extendEnv: false });
  const wide = await cli(env)("catalog", "roles");

  const longest = (text) => Math.max(...text.split("\n").map((line) => line.length));
  expect(longest(wide)).toBeGreaterThan(80);
  expect(longest(stdout)).toBeLessThanOrEqual(80);
  expect(stdout.split(/\s+/)).toEqual(wide.split(/\s+/));
});
