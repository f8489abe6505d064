import { Refusal } from "../../core/errors.ts";

// Bubblewrap gives up, before it has run anything, if a file is replaced or removed just as it is being covered. Claude Code
// replaces ~/.claude.json all the time, so on a machine where that runs, this does happen.

const TRIES = 5;

const GAVE_UP = /^bwrap: Can't (bind mount|create file) [^\n]*\n?$/;

class MountFailure extends Refusal {}

/** Throws if a failed sandbox's standard error holds nothing but bubblewrap's complaint about a mount. */
export function checkWasMounted(stderr: string): void {
  if (GAVE_UP.test(stderr)) throw new MountFailure("conflict", `The sandbox could not start. ${stderr.trim()}`);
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
