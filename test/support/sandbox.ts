import { hasSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { test } from "./places.ts";

const available = await hasSandbox({ PATH: process.env.PATH });
if (!available) console.warn("The sandbox tests are skipped. To run them on Linux: apt-get install bubblewrap.");

export const sandboxTest = available ? test : test.skip;
