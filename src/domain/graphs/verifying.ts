import { realpathSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import ms from "ms";
import { clip, quote } from "../../core/text.ts";
import type { Services, Team } from "../scope.ts";

interface Verification {
  /** Undefined if all went well. */
  failure: string | undefined;
  output: string;
}

/** Runs one of the owner's commands, sandboxed. A setup command may reach the network, to install packages. */
export async function runOwnerCommand(
  services: Services,
  kind: "setup" | "check",
  command: string | null,
  folder: string,
  signal?: AbortSignal,
): Promise<Verification> {
  if (!command) return { failure: undefined, output: "" };
  await mkdir(folder, { recursive: true });
  const { output, exitCode, timedOut } = await services.runCommand(
    command,
    { root: realpathSync.native(folder), network: kind === "setup" },
    signal,
  );
  const ending = timedOut
    ? `ran past ${ms(services.settings.commandTimeout, { long: true })}`
    : `exited with ${exitCode}`;
  return {
    failure: exitCode === 0 && !timedOut ? undefined : `The ${kind} ${quote(clip(command, 200))} ${ending}.`,
    output,
  };
}

/** Prepares a merged tree, since its dependencies may have changed, and checks it. */
export async function verifyMerge(
  services: Services,
  { setup_command }: Team,
  check: string | null,
  folder: string,
  signal?: AbortSignal,
): Promise<Verification> {
  const setup = await runOwnerCommand(services, "setup", check && setup_command, folder, signal);
  return setup.failure ? setup : runOwnerCommand(services, "check", check, folder, signal);
}
