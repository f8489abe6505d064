import { builtFile } from "../../core/package.ts";

export type Argv = [command: string, ...args: string[]];

/** Wraps a command so that it, and all that it starts, ends on SIGTERM or when the host dies, even by SIGKILL. */
export const tethered = (argv: Argv): Argv => [
  process.execPath,
  builtFile("workspace/processes/tether.child.js"),
  String(process.pid),
  ...argv,
];

/** The exit code of a tether whose command could not be started. */
export const NOT_STARTED = 127;
