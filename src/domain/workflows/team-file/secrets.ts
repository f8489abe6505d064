// A team's file is committed, so it must hold no secret. This can only be a guess, from names and from the shapes of known tokens.

import { slugify } from "../../../core/text.ts";
import type { YamlPath } from "../../../core/yaml-file.ts";

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|(^|_)PAT|AUTHORIZATION|COOKIE|CREDENTIALS?)$/i;
const KNOWN_TOKEN =
  /\b(sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abps]-[\w-]{20,}|AKIA[0-9A-Z]{16}|troupe_[a-z]+_[\w-]{43})|-----BEGIN [A-Z ]*PRIVATE KEY/;
const PASSWORD_IN_URL = /:\/\/[^/\s:@]*:[^/\s@]+@(?!localhost\b|127\.0\.0\.1\b)/;
const SECRET_IN_ARGUMENT = /[?&-](api[-_]?key|token|secret|password)=[^&\s$]{8}/i;
const STAND_IN = /test|dummy|fake|example|change-?me|^[.~]?\//i;

/** `name` is the variable, header or flag that the text is the value of. */
function looksSecret(name: string, written: string): boolean {
  const text = written.replace(/\$\{[^}]*\}/g, "");
  const value = text.replace(/^(bearer|basic|token)\b/i, "").trim();
  const isNamedSo = SECRET_NAME.test(name) && !/\s/.test(name) && value.length >= 8 && !STAND_IN.test(value);
  return isNamedSo || [KNOWN_TOKEN, PASSWORD_IN_URL, SECRET_IN_ARGUMENT].some((shape) => shape.test(text));
}

/** A copy in which `replace` has been asked for each text that looks secret. */
export function replaceSecrets<T>(
  value: T,
  replace: (path: YamlPath, name: string) => string | null,
  path: YamlPath = [],
  name = "",
): T {
  if (typeof value === "string") return (looksSecret(name, value) ? replace(path, name) : value) as T;
  if (!(value instanceof Object)) return value;
  if (Array.isArray(value)) {
    // In a list of arguments, a flag names the item after it.
    const flagBefore = (index: number) => (/^--/.test(String(value[index - 1])) ? String(value[index - 1]) : "");
    return value.map((item, index) => replaceSecrets(item, replace, [...path, index], flagBefore(index))) as T;
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, replaceSecrets(item, replace, [...path, key], key)]),
  ) as T;
}

/** What stands for a secret in a file: the host's own value of a variable. */
export const placeholderFor = (path: YamlPath, name: string) =>
  path.at(-2) === "env" && !path.includes("mcp_servers")
    ? null
    : `\${${slugify(name).replaceAll("-", "_").toUpperCase() || "SECRET"}}`;
