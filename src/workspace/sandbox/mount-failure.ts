import { Refusal } from "../../core/errors.ts";
import type { Argv } from "../processes/tether.ts";

// Bubblewrap gives up, before it has run anything, if a file is replaced or removed just as it is being covered. Claude Code
// replaces ~/.claude.json all the time, so on a machine where that runs, this does happen.

const TRIES = 5;

const GAVE_UP = /^bwrap: Can't (bind mount|create file) [^\n]*\n?$/;

class MountFailure extends Refusal {}

/** Takes all that a failed program printed. It throws if that is the sandbox's word on one of its own mounts. */
export function checkWasMounted(argv: Argv, output: string): void {
  if (GAVE_UP.test(output) && argv.some((arg) => /^\/./.test(arg) && output.includes(`${arg}: `)))
    throw new MountFailure("conflict", `The sandbox could not start. ${output.trim()}`);
}

/** `run` must plan its sandbox afresh each time, and call `checkWasMounted`. */
export async function retryingMounts<Result>(run: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof MountFailure) || tries === TRIES) throw error;
    }
  }
}
