// Installs Troupe outside the checkout, in each way that the manual gives, and uses it as a new user would.
// Its argument is the major version of npm to do that with.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { execa } from "execa";

const scratch = mkdtempSync(join(tmpdir(), "troupe-install-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const MOST_MEGABYTES = 130;

const major = process.argv[2];
const tools = join(scratch, "tools");
await execa`npm install --prefix ${tools} --no-audit npm@${major}`;
const npm = execa({
  env: {
    PATH: `${join(tools, "node_modules/.bin")}${delimiter}${process.env.PATH}`,
    npm_config_audit: "false",
    npm_config_prefer_offline: "true",
  },
});
assert.match((await npm`npm --version`).stdout, new RegExp(`^${major}\\.`));

const PROGRAM = `
import { createClient, isEvent } from "troupe";
const troupe = createClient({ url: "", token: "" });
export const seq: number = (await troupe.call("team_post", { text: "Hello" })).seq;
// @ts-expect-error: a post needs its text.
await troupe.call("team_post", {});
// @ts-expect-error: so it needs an input.
await troupe.call("team_post");
await troupe.call("team_list");
for await (const event of troupe.events()) {
  if (isEvent(event, "message.posted")) event.data.text.trim();
  // @ts-expect-error: a version is a number.
  if (isEvent(event, "contract.updated")) event.data.version.trim();
}
`;

async function tryOut(name, ...source) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  const { durationMs } = await npm({ cwd, env: { npm_config_prefix: cwd } })`npm install ${source}`;
  const isGlobal = source.includes("-g");
  const bin = join(cwd, isGlobal ? "bin/troupe" : "node_modules/.bin/troupe");
  const megabytes = Number.parseInt((await execa`du -sm ${cwd}`).stdout, 10);
  assert.ok(megabytes < MOST_MEGABYTES, `The install takes ${megabytes} MB.`);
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

  console.log(
    `npm ${major} installed ${megabytes} MB from ${name} in ${Math.round(durationMs / 1000)} s, and it runs.`,
  );
  if (isGlobal) return;

  writeFileSync(join(cwd, "program.ts"), PROGRAM);
  await execa("tsc", ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "program.ts"], {
    cwd,
    preferLocal: true,
    localDir: process.cwd(),
  });
  await troupe`node --input-type=module -e ${'import { createClient } from "troupe"'}`;
}

// A repository of the files as they are now, so that this checks the working tree and not the last commit.
const copy = join(scratch, "checkout");
const git = execa({ env: { GIT_DIR: join(copy, ".git"), GIT_WORK_TREE: process.cwd() } });
await execa`git init -q ${copy}`;
await git`git add -A`;
await git`git -c user.name=ci -c user.email=ci@example.invalid commit -q -m Copy`;
await tryOut("git", "--allow-git=root", `git+${pathToFileURL(copy)}`);

// npm pack builds afresh, which would pull dist/ from under a test that is running, so it too works in the copy.
await execa({ cwd: copy })`git checkout -q -- .`;
await npm({ cwd: copy })`npm ci`;
const { stdout } = await npm({ cwd: copy })`npm pack --silent`;
await tryOut("tarball", "-g", join(copy, stdout.split("\n").at(-1)));
