import { execa } from "execa";
import { afterAwake, SECOND } from "../../core/clock.ts";
import type { Machine } from "../machine.ts";
import { withScratch } from "../processes/scratch.ts";
import { tethered } from "../processes/tether.ts";
import { checkWasMounted, retryingMounts } from "../sandbox/mount-failure.ts";
import { secretValues } from "./environment.ts";
import { type Launch, launchFor, type ShellCommand } from "./launch.ts";
import { Output } from "./output.ts";

export interface ShellResult {
  output: Output;
  exitCode: number | undefined;
  timedOut: boolean;
  /** The machine slept while it ran. */
  slept: boolean;
  /** The hosts that it asked for and that are not on its list. */
  refusedHosts: string[];
}

/** For a command that is read while it runs, and has no time limit. */
export interface Watcher {
  onOutput(output: Output): void;
}

async function supervise(
  machine: Machine,
  request: ShellCommand,
  launch: Launch,
  watcher?: Watcher,
): Promise<ShellResult> {
  const { settings, clock, signal } = machine;
  signal?.throwIfAborted();
  const [file, ...args] = tethered(launch.argv);
  const child = execa(file, args, {
    cwd: request.place.cwd,
    env: launch.env,
    extendEnv: false,
    stdin: "ignore",
    buffer: false,
    reject: false,
    cancelSignal: signal,
  });
  const output = new Output(settings.limits.output, secretValues(request.env, settings.env));
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => {
      output.add(text);
      watcher?.onOutput(output);
      // A flood must leave the host time for its other work.
      stream.pause();
      setImmediate(() => stream.resume());
    });
  let sandboxErrors = "";
  if (launch.joinsOutput)
    child.stderr.on("data", (text: string) => {
      sandboxErrors += text;
    });
  let timedOut = false;
  const sleptBefore = clock.slept?.();
  const cancel = afterAwake(clock, settings.commandTimeout, () => {
    if (!watcher) timedOut = child.kill();
  });
  // A daemon that has left the group can hold the pipes open for ever.
  child.once("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], SECOND).unref());
  const { exitCode } = await child;
  cancel();
  signal?.throwIfAborted();
  checkWasMounted(sandboxErrors);
  const refusedHosts = [...(launch.gateway?.refused ?? [])];
  return { output, exitCode, timedOut, slept: clock.slept?.() !== sleptBefore, refusedHosts };
}

/** Runs a command with a scrubbed environment, in the sandbox where there is one. Nothing that it starts outlives it. */
export const runShell = (machine: Machine, request: ShellCommand, watcher?: Watcher): Promise<ShellResult> =>
  retryingMounts(() =>
    withScratch(async (scratch) => {
      const launch = await launchFor(machine, request, scratch);
      return supervise(machine, request, launch, watcher).finally(() => launch.gateway?.close());
    }),
  );
