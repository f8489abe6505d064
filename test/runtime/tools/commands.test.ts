import { randomInt } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, vi } from "vitest";
import { resultsOf, run } from "../../support/commands.ts";
import { folder, repository, test } from "../../support/places.ts";
import { isRunning } from "../../support/processes.ts";
import { sandboxTest } from "../../support/sandbox.ts";
import { use } from "../../support/scripted-model.ts";
import { startWorld } from "../../support/world.ts";

async function withCommands(steps, options = {}) {
  const workspace = repository();
  const world = await startWorld({ ...options, team: { workspace, permission: "edits" }, script: { ann: steps } });
  const decide = async (more) =>
    world.call("approval_decide", { id: (await world.approval("action")).id, verdict: "approve", ...more });
  return Object.assign(world, { workspace, decide });
}

test("a command waits for the operator, and an approval is good for one use", async () => {
  const world = await withCommands([run("echo x >> log; exit 3"), run("echo x >> log; exit 3"), ""]);
  await world.post("Go");
  expect(await world.approval("action")).toMatchObject({ member: "ann", body: "echo x >> log; exit 3" });
  expect(await world.member("ann")).toMatchObject({ state: "waiting", waitingOn: "operator" });
  expect(existsSync(join(world.workspace, "log"))).toBe(false);
  await world.decide();
  await world.decide({ verdict: "reject" });
  expect(resultsOf(await world.turn("ann"))).toEqual(["Exit code 3.", "Not done: the operator did not allow it."]);
  expect(readFileSync(join(world.workspace, "log"), "utf8")).toBe("x\n");
});

test("an approval given after the turn has moved on, and after a restart, wakes the member with a grant for that action only", async () => {
  const world = await withCommands([run("echo granted"), "", run("echo other"), run("echo granted"), ""]);
  await world.post("Go");
  await world.approval("action");
  world.clock.advance("15m");
  expect(resultsOf(await world.turn("ann"))[0]).toContain("the operator has not decided yet");
  await world.restart();
  await world.decide();

  expect((await world.approval("action")).body).toBe("echo other");
  expect(world.model.requests[2].latest).toContain("Make exactly the same call again");
  await world.decide({ verdict: "reject" });
  expect(resultsOf(await world.turn("ann", 2))[1]).toBe("Exit code 0.\ngranted");
});

test("an approval outlives a restart in the middle of its wait", async () => {
  const world = await withCommands([run("echo once"), run("echo once"), ""]);
  await world.post("Go");
  const { id } = await world.approval("action");
  await world.restart();
  await world.until(() => world.model.requests.length === 2);
  await world.state("ann", "waiting");
  expect(await world.approvals()).toMatchObject([{ id }]);
  await world.decide();
  expect(resultsOf(await world.turn("ann", 2))).toEqual(["Exit code 0.\nonce"]);
});

test('"always allow" covers that exact command until it is revoked', async () => {
  const world = await withCommands([run("echo a"), run("echo a"), "", run("echo a"), ""]);
  await world.post("Go");
  const { id } = await world.decide({ always: true });
  expect(resultsOf(await world.turn("ann"))).toEqual(["Exit code 0.\na", "Exit code 0.\na"]);
  await world.call("approval_revoke", { id });
  await world.post("Again");
  expect((await world.approval("action")).id).not.toBe(id);
});

test("a profile's commands need no approval, but cannot be extended with another", async () => {
  const world = await withCommands([run("echo hello there"), run("echo hello; id")]);
  await world.call("profile_create", { name: "Echo", allowed_commands: ["echo *"] });
  await world.call("team_member_update", { member_name: "ann", profile: "Echo" });
  await world.post("Go");
  expect((await world.approval("action")).body).toBe("echo hello; id");
  expect(world.model.requests[1].latest).toBe("Exit code 0.\nhello there");
});

test("a command sees none of the host's secrets, and floods of output are cut", async () => {
  const world = await withCommands([run("env; seq 1 2000000"), ""]);
  await world.post("Go");
  await world.decide();
  const [output] = resultsOf(await world.turn("ann"));
  expect(output).toMatch(/PATH=.*characters left out.*2000000$/s);
  expect(output).not.toMatch(/dummy-|TROUPE_/);
  expect(output.length).toBeLessThan(41_000);
});

test.each([
  ["its time limit", (world) => world.clock.advance("10m")],
  ["an interrupt", (world) => world.call("team_interrupt")],
  ["a shutdown", (world) => world.stop()],
])("a command and its children end at %s", async (_, end) => {
  const sleep = `sleep ${randomInt(1e6, 1e7)}`;
  const world = await withCommands([run(`${sleep} & touch started; ${sleep}`), ""]);
  await world.post("Go");
  await world.decide();
  await vi.waitUntil(() => existsSync(join(world.workspace, "started")), 20_000);
  expect(await isRunning(sleep)).toBe(true);
  await end(world);
  await vi.waitUntil(async () => !(await isRunning(sleep)), 20_000);
});

sandboxTest(
  "the sandbox keeps a command from the host's state, from .git, from other folders and from the network",
  async () => {
    const outside = folder();
    const home = folder({ token: "SECRET" });
    const world = await withCommands([], { env: { TROUPE_HOME: home, HOME: folder({ ".ssh/id": "SECRET" }) } });
    const reach = `node -e "fetch('${world.url}/healthz').then(r => console.log(r.status), () => console.log('offline'))"`;
    const commands = [
      `ls -A '${home}'; cat '${home}/token' ~/.ssh/id`,
      `touch '${outside}/x'; touch .git/x; mv .git moved; touch fine "$TMPDIR/fine" && echo wrote`,
      reach,
    ];
    world.model.script({ ann: [...commands.map((command) => run(command)), run(reach, { network: true }), ""] });
    await world.post("Go");
    for (const _ of commands) await world.decide();
    expect((await world.decide()).warning).toBe("The command can reach the network.");

    const [reading, writing, offline, online] = resultsOf(await world.turn("ann"));
    expect(reading).not.toMatch(/SECRET|sqlite|host\.json/);
    expect(writing).toContain("wrote");
    expect([readdirSync(outside), readdirSync(world.workspace).sort()]).toEqual([[], [".git", "fine"]]);
    expect(existsSync(join(world.workspace, ".git/x"))).toBe(false);
    expect([offline, online]).toEqual(["Exit code 0.\noffline", "Exit code 0.\n200"]);
  },
);

test("a profile's MCP server adds tools, gated unless allowed, and ends with the turn", async () => {
  const marker = `marker-${randomInt(1e9)}`;
  const world = await withCommands([use("notes__shout", { text: "hi" }), use("notes__secrets"), ""]);
  const args = [fileURLToPath(new URL("../../support/mcp-server.js", import.meta.url)), marker];
  const mcp_servers = {
    notes: { command: process.execPath, args, env: { NOTES_KEY: "own-key" }, allow: ["shout"] },
    broken: { command: "no-such-program" },
  };
  const profile = await world.call("profile_create", { name: "Notes", mcp_servers });
  expect(JSON.stringify(profile)).not.toContain("own-key");
  await world.call("team_member_update", { member_name: "ann", profile: "Notes" });
  await world.post("Go");
  expect((await world.approval("action")).summary).toBe("ann wants to call secrets on notes");
  expect(await isRunning(marker)).toBe(true);
  await world.decide();

  const [shouted, secrets] = resultsOf(await world.turn("ann"));
  expect(shouted).toContain("\nHI\n");
  expect(secrets).toContain("\nNOTES_KEY\n");
  expect(world.model.requests[0].latest).toContain("The MCP server broken is not available");
  await vi.waitUntil(async () => !(await isRunning(marker)), 20_000);
});

test("output that is cut to fit a small window can still be read whole", async () => {
  const check = "yes ✓✓✓✓✓✓✓✓✓ | head -n 900";
  const world = await startWorld({
    env: { TROUPE_CONTEXT_TOKENS: "16000" },
    team: { workspace: repository(), permission: "edits", check },
    script: { ann: [run(check), ""] },
  });
  await world.post("Go");
  await world.turn("ann");
  expect(world.model.requestsOf("ann")[1].latest).toContain("Read or search it with output_read");
});
