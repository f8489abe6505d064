import { test } from "./places.ts";
import { canSandbox } from "./programs.ts";

export const sandboxTest = canSandbox ? test : test.skip;
