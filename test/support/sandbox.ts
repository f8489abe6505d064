import { hasSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { test } from "./places.ts";

export const canSandbox = await hasSandbox({ PATH: process.env.PATH });
if (!canSandbox) console.warn("The sandbox tests are skipped. To run them on Linux: apt-get install bubblewrap.");

export const sandboxTest = canSandbox ? test : test.skip;
