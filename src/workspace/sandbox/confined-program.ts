import { afterAwake } from "../../core/clock.ts";
import { codeOf, Refusal } from "../../core/errors.ts";
import { type Variables, withVariables } from "../commands/environment.ts";
import type { Machine } from "../machine.ts";
import { type GroupOptions, runInGroup } from "../processes/group.ts";
import type { Argv } from "../processes/tether.ts";
import type { Confinement } from "./confinement.ts";
import { checkWasMounted, retryingMounts } from "./mount-failure.ts";
import { secretPaths } from "./protected-paths.ts";
import { sandboxed } from "./sandbox.ts";

const MOST_OUTPUT = 256 * 1024 * 1024;

interface Run extends Pick<GroupOptions, "input" | "outputTo">, Omit<Confinement, "hidden" | "network"> {
  variables: Variables;
}

async function runOnce({ settings, clock, signal }: Machine, command: Argv, run: Run) {
  const { cwd, writable, readOnly, variables, input, outputTo } = run;
  const launch = withVariables(command, variables, settings.env);
  const mentions = [...run.mentions, ...Object.values(variables)];
  const argv = await sandboxed(
    launch.argv,
    { cwd, writable, readOnly, hidden: secretPaths(settings), mentions, network: "loopback" },
    settings.env,
  );

  const overdue = new AbortController();
  const cancel = afterAwake(clock, settings.commandTimeout, () => overdue.abort());
  const result = await runInGroup(argv, {
    cwd,
    env: launch.env,
    input,
    outputTo,
    limit: MOST_OUTPUT,
    signal: signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal,
  })
    .catch((error) =>
      Promise.reject(
        codeOf(error) === "ENOENT" ? new Refusal("conflict", `The folder ${cwd} is gone.`).because(error) : error,
      ),
    )
    .finally(cancel);
  signal?.throwIfAborted();
  if (result.failed) checkWasMounted(result.stderr.toString());
  return { ...result, isOverdue: overdue.signal.aborted };
}

/** Runs one of the host's own tools on files that a member may have written: in the sandbox, offline, and with a deadline. */
export const runConfined = (machine: Machine, command: Argv, run: Run) =>
  retryingMounts(() => runOnce(machine, command, run));
