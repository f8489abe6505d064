import { isPair, isScalar, visit } from "yaml";
import type { JsonSchema } from "../../../core/argument-coercion.ts";
import { coerceArguments } from "../../../core/argument-coercion.ts";
import { clip, listOf, nameKey, quote } from "../../../core/text.ts";
import { TEAM_FILE } from "../../../core/vocabulary.ts";
import { YamlFile } from "../../../core/yaml-file.ts";
import type { TeamFile } from "./schema.ts";
import { teamFileJsonSchema, teamFileSchema } from "./schema.ts";
import { placeholderFor, replaceSecrets } from "./secrets.ts";

/** Under these, the keys are the user's own. */
const OWN_KEYS = ["env", "mcp_servers"];

/** Keys match in any letter case. Every value is kept as it was typed, so that `check: true` is a command. */
function normalise({ document }: YamlFile): void {
  visit(document, {
    Pair(_, { key }, ancestors) {
      if (!isScalar(key) || typeof key.value !== "string") return;
      if (ancestors.some((above) => isPair(above) && OWN_KEYS.includes(String(above.key)))) return;
      key.value = key.value.toLowerCase().replaceAll("-", "_");
    },
    Scalar(_, scalar) {
      if (typeof scalar.value === "number") scalar.value = scalar.source;
      if (typeof scalar.value === "boolean") scalar.value = String(scalar.value);
    },
  });
}

/** A key with nothing after its colon was left out, but for a variable, where that means the host's own value. */
function withoutBlanks(value: unknown, keepsNull = false): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map((item) => withoutBlanks(item));
  if (!(value instanceof Object)) return value;
  const entries = Object.entries(value).filter(([, item]) => keepsNull || item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutBlanks(item, key === "env")]));
}

function checkShape(source: YamlFile, value: unknown): void {
  const error = (issue: { input: unknown }) => (issue.input === undefined ? "is required" : undefined);
  const [issue] = teamFileSchema.safeParse(value, { error }).error?.issues ?? [];
  if (!issue) return;
  if (issue.code !== "unrecognized_keys")
    throw source.refusal(issue.path, `${issue.path.join(".")}: ${clip(issue.message, 300)}.`);
  const [stray = ""] = issue.keys;
  const known =
    issue.path.length === 0
      ? ` Keys: ${listOf(Object.keys(teamFileSchema.shape))}.`
      : " troupe apply --schema lists the keys.";
  throw source.refusal([...issue.path, stray], `${quote(stray)} is not a key here.${known}`);
}

function checkNamesAreUnique(source: YamlFile, file: TeamFile): void {
  for (const section of ["members", "profiles"] as const) {
    const keys = (file[section] ?? []).map(({ name }) => nameKey(name));
    const twice = keys.findIndex((key, index) => keys.indexOf(key) !== index);
    if (twice >= 0) throw source.refusal([section, twice, "name"], `${quote(keys[twice] ?? "")} is there twice.`);
  }
}

export function readTeamFile(text: string): { file: TeamFile; source: YamlFile } {
  const source = new YamlFile(TEAM_FILE, text);
  normalise(source);
  const written = withoutBlanks(source.value((_, value) => value));
  if (!(written instanceof Object) || Array.isArray(written))
    throw source.refusal([], 'it needs keys and values, such as "name: shop".');
  const value = coerceArguments(written, teamFileJsonSchema() as JsonSchema);
  checkShape(source, value);
  const { model_id, ...file } = value as TeamFile;
  checkNamesAreUnique(source, file);
  replaceSecrets(file, (path, name) => {
    const instead = placeholderFor(path, name) ?? "nothing after its colon";
    throw source.refusal(
      path,
      `this looks like a secret, and the file is for committing. Write ${instead}, and set the variable for the host.`,
    );
  });
  return { file: { model: model_id, ...file }, source };
}
