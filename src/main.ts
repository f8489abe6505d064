#!/usr/bin/env node
import { run } from "./surfaces/cli/program.ts";

// The host is passed down unloaded: most commands need none of it, and it is slow to import.
process.exitCode = await run(process.argv, process.env, async (options) =>
  (await import("./host.ts")).startHost(options),
);
