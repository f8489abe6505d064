import type { z } from "zod";
import { Refusal } from "./errors.ts";
import { describeIssues } from "./fields.ts";
import { clip, listOf, plural, quote } from "./text.ts";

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

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

function boundInWords(origin: string, comparison: string, bound: number): string {
  if (origin === "string") return `must have ${comparison} ${plural(bound, "character")}`;
  if (origin === "array") return `must have ${comparison} ${plural(bound, "item")}`;
  return `must be ${comparison} ${bound.toLocaleString("en")}`;
}

/** Completes a sentence that begins with the argument's name, as the schemas' own messages do. */
function issueInWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "too_small":
      return boundInWords(issue.origin, issue.inclusive === false ? "more than" : "at least", Number(issue.minimum));
    case "too_big":
      return boundInWords(issue.origin, issue.inclusive === false ? "less than" : "at most", Number(issue.maximum));
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of ${listOf(issue.values.map((value) => JSON.stringify(value)))}`;
    default:
      return undefined;
  }
}

export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Wording of our own slows zod down, so it is asked for only once there is something to say.
  const reworded = schema.safeParse(value, { error: issueInWords });
  throw new Refusal("invalid", describeIssues(reworded.error ?? result.error));
}
