import { execaSync } from "execa";
import { expect, test } from "vitest";
import { seatbeltCommand } from "../../src/workspace/sandbox/seatbelt.ts";
import { folder } from "../support/places.ts";

// These read the profile that macOS would be given. They do not show what macOS then does with it.

function generated(more) {
  const [root, temporary, state, worktrees] = [folder(), folder(), folder(), folder()];
  const confinement = { cwd: root, writable: [root, `${worktrees}/own`], temporary, mentions: [], network: "loopback" };
  const [, , line] = seatbeltCommand(["/bin/sh", "-c", 'printf %s "$TMPDIR"'], {
    ...confinement,
    readOnly: [`${root}/.git`, worktrees],
    hidden: [state],
    ...more,
  });
  const words = execaSync("sh", ["-c", `printf '%s\\0' ${line}`]).stdout.split("\0");
  const at = words.indexOf("/usr/bin/sandbox-exec");
  const profile = words[at + 2];
  const rule = (start) =>
    profile
      .split(/\n(?=\()/)
      .filter((it) => it.startsWith(start))
      .join("\n");
  return {
    root,
    temporary,
    state,
    worktrees,
    profile,
    rule,
    outside: words.slice(2, at),
    inside: words.slice(at + 3, -1),
  };
}

const subpath = (path) => `(subpath ${JSON.stringify(path)})`;

test("a command may bind localhost and use its own Unix sockets, and has no other network", () => {
  const { profile, rule, temporary } = generated();
  expect(rule("(allow network-bind")).toContain('(local ip "*:*")');
  expect(rule("(allow network-outbound")).toContain(`(remote unix-socket ${subpath(temporary)})`);
  expect(profile).not.toMatch(/\(allow network\*\)|unix-socket \(path-regex/);
  expect(generated({ network: "all" }).profile).toContain("(allow network*)");
});

test("TMPDIR is a folder that exists and can be written", () => {
  const { outside, inside, rule, temporary } = generated();
  expect(execaSync("env", [...outside, ...inside]).stdout).toBe(temporary);
  expect(rule("(allow file-write*")).toContain(subpath(temporary));
});

test("the state folder and the user's .git are closed, and the folder that the host was started in does not matter", () => {
  const { profile, rule, root, state, worktrees } = generated();
  expect(rule("(deny file-read*")).toContain(subpath(state));
  expect(rule("(deny file-write*")).toContain(subpath(`${root}/.git`));
  expect(rule("(deny file-write*")).not.toContain(subpath(worktrees));
  expect(profile).not.toContain(process.cwd());
});
