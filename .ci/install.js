// Installs Troupe outside the checkout, from a tarball and from a git URL, and uses it as a new user would.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { execa } from "execa";

const scratch = mkdtempSync(join(tmpdir(), "troupe-install-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

// Where no prebuilt SQLite can be fetched, each install would compile it for minutes. They are given the checkout's.
const sqlite = createRequire(import.meta.url).resolve("better-sqlite3/package.json");
const prebuild = `better-sqlite3-v${JSON.parse(readFileSync(sqlite)).version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
await execa("tar", ["czf", join(scratch, prebuild), "-C", dirname(sqlite), "build/Release/better_sqlite3.node"]);
const npm = execa({
  env: {
    npm_config_better_sqlite3_local_prebuilds: scratch,
    npm_config_audit: "false",
    npm_config_prefer_offline: "true",
  },
});

const PROGRAM = `
import { createClient } from "troupe";
const troupe = createClient({ url: "", token: "" });
export const seq: number = (await troupe.call("team_post", { text: "Hello" })).seq;
// @ts-expect-error: a post needs its text.
await troupe.call("team_post", {});
`;

async function tryOut(name, source) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  await npm({ cwd })`npm install ${source}`;
  const bin = join(cwd, "node_modules/.bin/troupe");
  const troupe = execa({ cwd, env: { PATH: process.env.PATH, HOME: cwd }, extendEnv: false, timeout: 180_000 });

  assert.match((await troupe`${bin} demo --no-open --fast --exit`).stdout, /has a question for you/);

  const host = execa(bin, ["serve", "--port", "0", "--no-open"], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, TROUPE_MODEL: "compatible/unused" },
    extendEnv: false,
  });
  const url = (await once(createInterface(host.stdout), "line"))[0].split(" ").at(-1);
  const [, script] = /src="(\/assets\/[^"]+\.js)"/.exec(await (await fetch(url)).text());
  assert.match(await (await fetch(url + script)).text(), /Welcome to Troupe/);
  host.kill();
  await host;

  writeFileSync(join(cwd, "program.ts"), PROGRAM);
  await execa("tsc", ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "program.ts"], {
    cwd,
    preferLocal: true,
    localDir: process.cwd(),
  });
  await troupe`node --input-type=module -e ${'import { createClient } from "troupe"'}`;
  console.log(`Installed from ${name}: the demo runs, the web app is served, and the client has its types.`);
}

// A repository of the files as they are now, so that this checks the working tree and not the last commit.
const copy = join(scratch, "checkout");
const git = execa({ env: { GIT_DIR: join(copy, ".git"), GIT_WORK_TREE: process.cwd() } });
await execa`git init -q ${copy}`;
await git`git add -A`;
await git`git -c user.name=ci -c user.email=ci@example.invalid commit -q -m Copy`;
await tryOut("git", `git+${pathToFileURL(copy)}`);

// npm pack builds afresh, which would pull dist/ from under a test that is running, so it too works in the copy.
await execa({ cwd: copy })`git checkout -q -- .`;
await execa`cp -al node_modules ${copy}/`.catch(() => execa`cp -a node_modules ${copy}/`);
const { stdout } = await npm({ cwd: copy })`npm pack --silent`;
await tryOut("tarball", join(copy, stdout.split("\n").at(-1)));
