import { parse, stringify } from "yaml";
import { messageOf, Refusal, unlessRefused } from "./errors.ts";

export function parseYaml(text: string, schema: "core" | "failsafe" = "core"): unknown {
  try {
    return parse(text, { schema, logLevel: "error" });
  } catch (error) {
    throw new Refusal("invalid", `It is not valid YAML: ${messageOf(error).replace(/:?\n.*/s, "")}.`).because(error);
  }
}

/** A field that is not YAML is taken as it was typed. People write `title: Decision: page by cursor`. */
function fieldIn(entry: string): [string, unknown] {
  const [, name = "", typed = ""] = /^["']?([^:"']+)["']?:(.*)$/s.exec(entry) ?? [];
  const { value } = Object(unlessRefused(() => parseYaml(`value: ${typed.replace(/^\t+/gm, "  ")}`, "failsafe")));
  const asTyped = typed
    .replace(/^\s*[|>][+-]?\s*\n/, "")
    .trim()
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ")
    .replace(/^(["'])(.*)\1$/, "$2");
  return [name.trim().toLowerCase(), value === undefined ? asTyped : value];
}

const FRONT_MATTER =
  /^(?:\s*<!--(?:(?!-->).)*-->)*\s*-{3,}[ \t]*\n((?:[ \t]*(?:#[^\n]*)?\n)*[ \t]*["']?[\w-]+["']? ?:.*?)\n(?:-{3,}|\.{3})[ \t]*(?:\n|$)/s;

/** Splits off the front matter, whose names are put in lower case and whose values stay text. One bad field spoils no other. */
export function frontMatter(text: string): { fields: Record<string, unknown>; body: string } {
  const [block, head = ""] = FRONT_MATTER.exec(text) ?? [];
  if (!block) return { fields: {}, body: text };
  const whole = unlessRefused(() => parseYaml(head, "failsafe"));
  const entries = head
    .trim()
    .split(/\n(?=["']?[\w-]+["']? ?:)/)
    .filter((entry) => !entry.startsWith("#"));
  const fields =
    whole instanceof Object
      ? Object.entries(whole).map(([name, value]) => [name.toLowerCase(), value])
      : entries.map(fieldIn);
  return { fields: Object.fromEntries(fields), body: text.slice(block.length).trim() };
}

export const withFrontMatter = (fields: object, body: string) =>
  `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${body}\n`;
