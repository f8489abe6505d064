import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { agentTest, agentWorld, dialects } from "../../../support/coding-agents.ts";
import { folder } from "../../../support/places.ts";
import { pause } from "../../../support/scripted-model.ts";
import { execSqlite } from "../../../support/sqlite.ts";

const settings = { "claude-code": "TROUPE_CLAUDE_BIN", codex: "TROUPE_CODEX_BIN", acp: "TROUPE_ACP_COMMAND" };

/** For what the pinned CLIs cannot be made to do. */
const fakeCli = (script) => join(folder({ cli: `#!/bin/sh\n${script}\n` }), "cli");
const using = (backend, path) => ({ [settings[backend]]: backend === "acp" ? path.replaceAll(" ", "\\ ") : path });

async function expectMailKept(world) {
  await world.message("Back");
  expect(world.model.requestsOf("ann").at(-1).history).toContain("Do the job");
}

describe.each(Object.keys(dialects))("%s", (backend) => {
  agentTest("not installed: the member is parked with the cure, and goes on once it is", async () => {
    const world = await agentWorld(backend, { script: ["Back"] });
    const installed = world.env[settings[backend]];
    await world.restart(using(backend, "/no/such/cli"));
    await world.post("Do the job");
    expect((await world.state("ann", "parked")).detail).toMatch(new RegExp(`not installed.*${settings[backend]}`));
    await world.restart({ [settings[backend]]: installed });
    await expectMailKept(world);
  });

  agentTest("a refused login parks the member", async () => {
    const world = await agentWorld(backend);
    world.model.always("ann", { status: 401, error: "Incorrect API key provided" });
    await world.post("Do the job");
    expect((await world.state("ann", "parked")).detail).toContain("is not logged in");
    world.model.always("ann", "Back");
    await world.call("team_resume", { member_name: "ann" });
    await expectMailKept(world);
  });

  agentTest("a hung turn is ended at its deadline, leaves no process, and is tried again", async () => {
    const hang = pause();
    const world = await agentWorld(backend, { script: [hang, "Back"] });
    await world.post("Do the job");
    await hang.reached;
    expect(await world.processes()).not.toBe("");
    world.clock.advance("31m");
    expect(await world.turn("ann")).toMatchObject({
      status: "failed",
      cause: expect.stringContaining("TROUPE_TURN_TIMEOUT"),
    });
    expect(await world.processes()).toBe("");
    world.clock.advance("1m");
    await expectMailKept(world);
  });

  agentTest("exiting 0 with nothing done is a failure, not an empty reply", async () => {
    const world = await agentWorld(backend, { env: using(backend, fakeCli("echo 'something broke' >&2")) });
    await world.post("Do the job");
    expect(await world.turn("ann")).toMatchObject({
      status: "failed",
      cause: expect.stringContaining("something broke"),
    });
    expect(await world.member("ann")).toMatchObject({ state: "waiting", hasMail: true });
  });
});

describe.each(["claude-code", "codex"])("%s", (backend) => {
  agentTest("the host's API key is not passed on unless it is named", async () => {
    const world = await agentWorld(backend, { env: { TROUPE_CLI_ENV: "ANTHROPIC_BASE_URL" } });
    await world.post("Do the job");
    expect((await world.state("ann", "parked")).detail).toMatch(/not logged in.*TROUPE_CLI_ENV/);
    expect(world.model.requests).toEqual([]);
  });

  agentTest("too old: it is not run", async () => {
    const world = await agentWorld(backend, { env: using(backend, fakeCli("echo 0.9.1")) });
    await world.post("Do the job");
    expect((await world.state("ann", "parked")).detail).toMatch(/too old. It is 0.9.1/);
  });

  agentTest("rate-limited: it waits and tries again", async () => {
    const world = await agentWorld(backend);
    world.model.always("ann", { status: 429, error: "Slow down" });
    await world.post("Do the job");
    expect((await world.turn("ann")).cause).toContain("is rate-limited");
    world.model.always("ann", "Back");
    world.clock.advance("1m");
    await expectMailKept(world);
  });
});

/** Dummy subscription logins, and how each vendor says that a subscription's quota is spent. */
const subscriptions = {
  "claude-code": {
    env: { CLAUDE_CODE_OAUTH_TOKEN: "dummy-login", TROUPE_CLI_ENV: "ANTHROPIC_BASE_URL" },
    spent: (at) => ({
      error: { type: "error", error: { type: "rate_limit_error", message: "Limit" } },
      headers: {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": at,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    }),
  },
  codex: {
    spent: (at) => ({
      error: { error: { type: "usage_limit_reached", message: "Limit", resets_at: at } },
      headers: {
        "x-codex-primary-used-percent": 100,
        "x-codex-primary-window-minutes": 300,
        "x-codex-primary-reset-at": at,
      },
    }),
  },
};

agentTest.for(Object.entries(subscriptions))(
  "%s out of quota goes on by itself when it resets",
  async ([backend, { env, spent }]) => {
    const world = await agentWorld(backend, { env });
    const resetsAt = world.clock.now() + 3 * 3600_000;
    world.model.always("ann", { status: 429, ...spent(resetsAt / 1000) });
    await world.post("Do the job");
    await world.turn("ann");
    expect((await world.member("ann")).detail).toMatch(new RegExp(`out of quota.*${new Date(resetsAt).toISOString()}`));
    expect(await world.approvals()).toEqual([]);
    world.model.always("ann", "Back");
    world.clock.advance("3h");
    await expectMailKept(world);
  },
);

agentTest("Claude Code's own stored login is used", async () => {
  const world = await agentWorld("claude-code", { env: { TROUPE_CLI_ENV: "ANTHROPIC_BASE_URL" }, script: ["Back"] });
  const claudeAiOauth = { accessToken: "dummy-login", expiresAt: 4e12, scopes: ["user:inference"] };
  await world.restart({ CLAUDE_CONFIG_DIR: folder() });
  writeFileSync(join(world.env.CLAUDE_CONFIG_DIR, ".credentials.json"), JSON.stringify({ claudeAiOauth }));
  await world.post("Do the job");
  await expectMailKept(world);
  expect(world.model.requests[0].key).toBeUndefined();
});

agentTest("a call whose result could not be stored is uncertain once the CLI has finished without it", async () => {
  const script = [dialects.codex.team("run_command", { command: "true" }), "Done."];
  const world = await agentWorld("codex", { permission: "auto", script, env: { TROUPE_LOG: "silent" } });
  execSqlite(
    join(world.env.TROUPE_HOME, "troupe.sqlite3"),
    "create trigger no before update on steps when new.status = 'done' begin select raise(abort, 'No'); end",
  );

  await world.post("Do the job");

  const { status, steps } = await world.turn("ann");
  expect(status).toBe("completed");
  expect(steps.filter(({ kind }) => kind === "tool")).toMatchObject([{ status: "uncertain" }]);
});
