// How long a member's `true` takes in the sandbox, beside a Node that does nothing. With a network list, a command also has
// a gateway and the bridge that leads to it.

import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { systemClock } from "#built/core/clock.js";
import { readSettings } from "#built/core/settings.js";
import { sharedPlace } from "#built/workspace/commands/place.js";
import { runShell } from "#built/workspace/commands/shell.js";
import { whyNoSandbox } from "#built/workspace/sandbox/sandbox.js";
import { note, race, verdict } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";

const env = freshEnvironment({ TROUPE_WORKTREES: scratchFolder() });
const settings = readSettings(env);
assert.equal(await whyNoSandbox(env), undefined);

const place = sharedPlace(settings, scratchFolder());
const sandboxed = (network) => async () => {
  const command = { command: "true", place, teamId: "bench", env: {}, network };
  assert.equal((await runShell({ settings, clock: systemClock }, command)).exitCode, 0);
};
const ms = await race(
  {
    true: sandboxed([]),
    "with a network list": sandboxed(["packages"]),
    node: () => execFileSync(process.execPath, ["-e", "0"], { env }),
  },
  Array(10).fill(),
);

note({ ms, "over node -e 0": { "with a network list": ms["with a network list"] / ms.node } });
verdict("A sandboxed true, over node -e 0", ms.true / ms.node, { atMost: 4 });
