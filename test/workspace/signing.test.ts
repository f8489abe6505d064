import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { workshop } from "../support/graphs.ts";
import { folder, git, read, test, write } from "../support/places.ts";
import { hasSigners } from "../support/programs.ts";

const signingTest = test.skipIf(!hasSigners);

async function landSigned(config, { env, squash = true, files } = {}) {
  const world = await workshop({}, files, env);
  const graph = await world.finished({ "a.txt": "A\n" });
  for (const [name, value] of Object.entries({ "commit.gpgsign": "true", ...config(world.workspace) }))
    git(world.workspace, "config", name, value);
  return { ...world, ...(await world.land(graph, { squash })) };
}

signingTest.each([true, false])(
  "git verifies a landing that was signed with an SSH key (squashed: %s)",
  async (squash) => {
    const keys = folder();
    await execa("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(keys, "key")]);
    write(keys, { allowed: `* ${read(keys, "key.pub")}` });

    const { workspace } = await landSigned(
      () => ({
        "gpg.format": "ssh",
        "user.signingkey": join(keys, "key"),
        "gpg.ssh.allowedSignersFile": join(keys, "allowed"),
      }),
      { squash },
    );

    expect(git(workspace, "log", "-1", "--format=%G?")).toBe("G");
  },
);

signingTest("git verifies a landing that was signed with GnuPG", async () => {
  // The agent's socket is in this folder, and a socket's path must be short.
  const env = { PATH: process.env.PATH, GNUPGHOME: mkdtempSync(join(tmpdir(), "gpg")) };
  const run = execa({ env, extendEnv: false });
  onTestFinished(async () => {
    await run`gpgconf --kill all`;
    rmSync(env.GNUPGHOME, { recursive: true, force: true });
  });
  await run("gpg", ["--batch", "--passphrase", "", "--quick-generate-key", "test@example.invalid", "ed25519"]);

  const { workspace, warnings } = await landSigned(() => ({ "user.signingkey": "test@example.invalid" }), { env });

  expect([warnings, (await run`git -C ${workspace} log -1 --format=%G?`).stdout]).toEqual([[], "G"]);
});

signingTest("a landing that cannot be signed says why", async () => {
  const { warnings, filesOn } = await landSigned(() => ({ "gpg.format": "ssh" }));

  expect(warnings).toEqual([expect.stringContaining("user.signingkey is not set")]);
  expect(filesOn("main")).toContain("a.txt");
});

test("a signing program that a member could have written is not run", async () => {
  const marker = join(folder(), "ran");
  const { warnings } = await landSigned((workspace) => ({ "gpg.program": join(workspace, "sign") }), {
    files: { sign: `#!/bin/sh\ntouch '${marker}'\n` },
  });

  expect([warnings, existsSync(marker)]).toEqual([[expect.stringContaining("members can write")], false]);
});
