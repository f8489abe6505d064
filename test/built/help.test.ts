import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect } from "vitest";
import { ownCommands } from "../../scripts/references.js";
import { examples, examplesOf } from "../../src/surfaces/cli/examples.ts";
import { commandsFor } from "../../src/surfaces/cli/program.ts";
import { cli, pathWithTroupe } from "../support/built.ts";
import { freshEnvironment, repository, test } from "../support/places.ts";

const pathsUnder = (command, path = "") => [
  path,
  ...ownCommands(command).flatMap((child) => pathsUnder(child, `${path} ${child.name()}`.trim())),
];

test("every command has an example, and every example has a command", async () => {
  expect(Object.keys(examples).sort()).toEqual(pathsUnder(await commandsFor({})).sort());
});

test("a command that is run by name is whole, and is loaded without the others", async () => {
  const helpOf = (command) => [command.helpInformation(), ...command.commands.flatMap(helpOf)];
  for (const command of ownCommands(await commandsFor({}))) {
    const loaded = ownCommands(await commandsFor({}, undefined, undefined, command.name()));
    expect(helpOf(loaded.find((other) => other.name() === command.name()))).toEqual(helpOf(command));
    expect(loaded.length, command.name()).toBeLessThanOrEqual(3);
  }
});

test("every example in the help is a command that the CLI takes", async () => {
  const disarm = (command) => {
    if (ownCommands(command).length === 0) command.action(() => {});
    // Finding a name that was left out needs a store, and the quick start's tests cover it.
    command.implied = [];
    for (const child of command.commands) disarm(child);
    return command;
  };
  for (const line of Object.keys(examples).flatMap(examplesOf)) {
    const words = line
      .split(" < ")[0]
      .match(/"[^"]*"|'[^']*'|\S+/g)
      .map((word) => word.replace(/^["']|["']$/g, ""));
    const program = disarm(await commandsFor({}, undefined, undefined, words[1]));
    expect(() => program.parse(words.slice(1), { from: "user" }), line).not.toThrow();
  }
});

test("a mistyped command or flag is answered with the nearest one", async () => {
  const troupe = cli(await freshEnvironment());
  const slips = {
    "team staus": "status",
    "approvals aprove x": "approve",
    "schedule lsit": "list",
    "team post x y --topik z": "--topic",
    "help taem": "team",
    "help graph lnad": "land",
    "help complet": "completion",
    "team help crate": "create",
  };
  for (const [line, meant] of Object.entries(slips)) {
    const { exitCode, stderr } = await troupe.run(line.split(" "));
    expect([exitCode, stderr], line).toEqual([2, expect.stringContaining(`Did you mean ${meant}?`)]);
  }
});

test("help takes a command of several words, and starts with the commands that get work done", async () => {
  const troupe = cli(await freshEnvironment());
  expect(await troupe("help", "graph", "land")).toBe(await troupe("graph", "land", "--help"));
  expect(await troupe("help")).toMatch(/Get work done:\n {2}init/);
});

test("bash completes commands, flags, teams and members", async () => {
  const env = { ...(await freshEnvironment()), PATH: pathWithTroupe() };
  const cwd = repository({ "a.txt": "" });
  const troupe = cli(env, cwd);
  expect(await troupe("complete", "--", "team", "show", "")).toBe("");
  expect(readdirSync(env.TROUPE_HOME)).toEqual([]);
  await troupe.serve();
  await troupe("team", "create", "My Store", "--workspace", "none");
  await troupe("team", "create", "shop");
  await troupe("team", "add", "shop", "sam");
  const script = `eval "$(troupe completion bash)"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _troupe; echo "\${COMPREPLY[*]}"`;
  const offered = {
    te: "team telegram",
    "help graph la": "land",
    "graph land --s": "--squash",
    "completion z": "zsh",
    "team show s": "shop",
    "team show My\\ S": "My\\ Store",
    'team show "My': "My Store",
    "approvals --te": "--team",
    "schedule --team = s": "shop",
    "team charter s": "shop sam",
    "team charter shop s": "sam",
    "run --to s": "sam",
    "run --attach s": "",
    compl: "completion",
  };
  for (const [line, expected] of Object.entries(offered)) {
    const words = ["troupe", ...line.split(/(?<!\\) /)];
    const { stdout } = await execa("bash", ["-c", script, "bash", ...words], { cwd, env, extendEnv: false });
    expect(stdout, line).toBe(expected);
  }
});
