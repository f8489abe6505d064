import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { launchdAgent } from "../../src/surfaces/service/definitions.ts";
import { cli } from "../support/built.ts";
import { folder, freshEnvironment, read, test } from "../support/places.ts";
import { systemdAnalyze } from "../support/programs.ts";

const KEY = "dummy-key-for-the-service";

test.skipIf(!systemdAnalyze)(
  "the unit is sound and holds no key, and its command starts a host that has the key",
  async () => {
    // With no systemctl on the PATH, the machine's own service manager is never asked for anything.
    const env = {
      ...(await freshEnvironment()),
      PATH: folder(),
      ANTHROPIC_API_KEY: KEY,
      TROUPE_BANNER: "From the shell",
    };
    env.TROUPE_HOME = join(folder(), "100% $tate");
    const troupe = cli(env);
    const installed = await troupe.run(["service", "install", "--port", "0"]);
    expect(installed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("troupe serve --detach") });

    const unit = join(env.HOME, ".config/systemd/user/troupe.service");
    const saved = join(env.TROUPE_HOME, "service-environment.json");
    const verified = await execa(systemdAnalyze, ["verify", "--user", unit], {
      env: { HOME: env.HOME, XDG_RUNTIME_DIR: folder() },
      extendEnv: false,
      all: true,
    });
    expect(verified.all).toBe("");
    expect(read(unit) + installed.stdout).not.toContain(KEY);
    expect([statSync(saved).mode & 0o777, JSON.parse(read(saved)).ANTHROPIC_API_KEY]).toEqual([0o600, KEY]);

    const words = /^ExecStart=(.*)/m.exec(read(unit))[1].match(/"[^"]*"/g);
    const [, , ...args] = words.map((word) => JSON.parse(word).replaceAll("%%", "%").replaceAll("$$", "$"));
    const host = cli({ HOME: env.HOME, PATH: env.PATH }).start(...args);
    const [, url] = await host.shows(/serving on (\S+)\n/);
    const headers = { authorization: `Bearer ${(await troupe.json("token", "create")).token}` };
    const caller = await fetch(`${url}/api/ops/caller_get`, { method: "POST", headers, body: "{}" });
    expect(await caller.text()).toContain("From the shell");
    expect(await troupe.json("service", "status")).toMatchObject({ running: true, url, installed: unit });

    await troupe("service", "uninstall");
    expect([unit, saved].filter(existsSync)).toEqual([]);
  },
);

test("a path stays text in a launchd agent", () => {
  const agent = launchdAgent({ argv: ["/a & <b>/node"], variables: {}, folder: "/", log: "/log" });
  expect(agent).toContain("<string>/a &#38; &#60;b&#62;/node</string>");
});

test("a detached host outlasts its command, keeps a log, and stays stopped when it is stopped", async () => {
  const troupe = cli(await freshEnvironment());
  onTestFinished(() => troupe("service", "stop"));

  const [url] = /http:\/\/[\d.:]+/.exec(await troupe("serve", "--detach", "--port", "0", "--no-open"));

  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(await troupe("service", "logs")).toContain(`serving on ${url}`);
  expect(await troupe("service", "stop")).toBe("Stopped the host.");
  expect(await troupe.json("service", "status")).toMatchObject({ running: false });
});
