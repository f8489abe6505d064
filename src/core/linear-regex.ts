import { RE2JS } from "re2js";
import { messageOf, Refusal } from "./errors.ts";

/** RE2 runs in linear time, so no pattern can hang the host. */
export function compilePattern(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw new Refusal("invalid", `pattern: ${messageOf(error)}.`).because(error);
  }
}
