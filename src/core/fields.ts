import ms, { type StringValue } from "ms";
import { z } from "zod";
import { DAY, SECOND } from "./clock.ts";
import { whyNeverMatches } from "./command-patterns.ts";
import { nameKey } from "./text.ts";
import { backends, permissions, providers } from "./vocabulary.ts";

export const text = z.string().refine((value) => value.trim() !== "", "must not be empty");

export const line = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(200)
  .refine((value) => !/\p{Cc}/u.test(value), "must be one line");

/** What a team, member or profile is called. It is safe in a path, a URL and a shell word. */
export const name = z
  .string()
  .trim()
  .max(64)
  .refine(
    (value) => /^[\p{L}\p{N}]([\p{L}\p{M}\p{N} ._-]*[\p{L}\p{M}\p{N}])?$/u.test(value),
    "must start and end with a letter or digit, with only spaces, dots, hyphens and underscores between",
  );

/** A name or id to look up. A wrong one is answered with the right ones, so any short text will do. */
export const reference = z.string().trim().min(1, "must not be empty").max(200);

/** Models send "" for an argument that they mean to leave out. */
export const optionalLine = z
  .string()
  .transform((value) => value.trim() || undefined)
  .pipe(line.optional())
  .optional();

/** An array, or one comma-separated string. */
export const list = z
  .union([z.array(z.string()), z.string()])
  .transform((value) =>
    (typeof value === "string" ? value.split(",") : value).map((item) => item.trim()).filter(Boolean),
  )
  .pipe(z.array(line).max(100));

/** A # before a tag is no part of it, so "#db #api" is two. */
export const tags = list.transform((items) => [
  ...new Set(
    items
      .flatMap((item) => nameKey(item).split(/,#*|(?<!\S)#+/))
      .map((tag) => tag.trim())
      .filter(Boolean),
  ),
]);

export const count = z.number().int().min(1).max(1e9);

function milliseconds(value: number | string): number {
  if (!Number.isNaN(Number(value))) return Math.round(Number(value) * SECOND);
  return ms(value as StringValue);
}

/** Seconds, or text such as `15m`. It parses to milliseconds. */
export const duration = z
  .union([z.number(), z.string().trim().min(1).max(40)])
  .transform(milliseconds)
  .refine((value) => value >= 0 && value <= 365 * DAY, 'must be seconds or text such as "15m", up to a year');

export const positiveDuration = duration.refine((value) => value !== 0, "must be more than zero");

export const backend = z.enum(backends);

export const permission = z.enum(permissions, {
  error: ({ input }) =>
    input === "full"
      ? '"full" is refused, because members run unattended. Use "auto", which runs any command that stays in the sandbox'
      : 'must be "safe", "edits" or "auto"',
});

export const commandPatterns = z
  .array(
    z
      .string()
      .trim()
      .min(1)
      .max(2000)
      .superRefine((pattern, context) => {
        const message = whyNeverMatches(pattern);
        if (message) context.addIssue({ code: "custom", message });
      }),
  )
  .max(200);

export const model = line.refine(
  (value) => providers.some((provider) => value.startsWith(`${provider}/`) && !value.endsWith("/")),
  `must be PROVIDER/ID, with one of ${providers.join(", ")}`,
);

/** A coding CLI has names of its own for models, such as `opus`. */
export const anyModel = line.refine((value) => /^\w\S*$/.test(value), "must be a model's name");

export const budget = z.strictObject({
  tokens: z.number().int().min(0).optional(),
  turns: z.number().int().min(0).optional(),
  dollars: z.number().min(0).optional(),
});
export type Budget = z.output<typeof budget>;

export function describeIssues(error: z.ZodError): string {
  const sentences = error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.length > 0 ? `${path.join(".")}: ` : ""}${message.slice(0, 300)}.`);
  return sentences.join(" ");
}
