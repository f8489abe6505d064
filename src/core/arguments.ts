import type { z } from "zod";
import { Refusal } from "./errors.ts";
import { describeIssues } from "./fields.ts";
import { clip, listOf, quote } from "./text.ts";

/** Checks the arguments of an operation or a tool. A null stands for "left out" wherever it means nothing else. */
export function parseArguments<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw new Refusal("invalid", "The arguments must be a JSON object.");
  }
  const unknown = Object.keys(input).find((key) => !Object.hasOwn(schema.shape, key));
  if (unknown !== undefined) {
    const known = listOf(Object.keys(schema.shape));
    throw new Refusal("invalid", `No argument ${quote(clip(unknown, 80))}. Arguments: ${known}.`);
  }
  const given = Object.entries(input).filter(
    ([key, value]) => value !== null || schema.shape[key].safeParse(null).success,
  );
  return parseWith(schema, Object.fromEntries(given));
}

export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Wording of our own slows zod down, so it is asked for only once there is something to say.
  const reworded = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "is required" : undefined),
  });
  throw new Refusal("invalid", describeIssues(reworded.error ?? result.error));
}
