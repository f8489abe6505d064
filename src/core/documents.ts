import { parse, stringify } from "yaml";
import { messageOf, Refusal, unlessRefused } from "./errors.ts";

export function parseYaml(text: string, schema: "core" | "failsafe" = "core"): unknown {
  try {
    return parse(text, { schema, logLevel: "error" });
  } catch (error) {
    throw new Refusal("invalid", `It is not valid YAML: ${messageOf(error).replace(/:?\n.*/s, "")}.`);
  }
}

/** `name: value` lines. People write `title: Decision: page by cursor`, which is not YAML. */
const plainFields = (head: string) =>
  Object.fromEntries([...head.matchAll(/^([\w-]+):[ \t]+(.+)$/gm)].map(([, key, value]) => [key, value]));

/** Splits off the front matter, whose names are put in lower case and whose values stay text. */
export function frontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [block, head = ""] = /^---[ \t]*\n\n*([\w-]+:.*?)\n---[ \t]*(?:\n|$)/s.exec(text) ?? [];
  if (!block) return { fields: {}, body: text };
  const fields = Object(unlessRefused(() => parseYaml(head, "failsafe")) ?? plainFields(head));
  return {
    fields: Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value])),
    body: text.slice(block.length).trim(),
  };
}

export const withFrontMatter = (fields: object, body: string) =>
  `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${body}\n`;
