// Smaller models, and the servers that parse their calls, send a number as "2", a list as its JSON text, or JSON text as an
// object. Where a tool's schema leaves one reading, that is taken. Anything else is left for the schema to refuse.

export interface JsonSchema {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
}

const alternativesOf = (schema: JsonSchema): JsonSchema[] =>
  (schema.anyOf ?? schema.oneOf)?.flatMap((it) =>
    alternativesOf({ ...schema, anyOf: undefined, oneOf: undefined, ...it }),
  ) ?? [schema];

const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

const takes = ({ type }: JsonSchema, kind: string) =>
  type === undefined || [type].flat().some((it) => it === kind || (it === "integer" && kind === "number"));

/** Python's spellings are what a server gets from a model that writes its calls as code. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(
      text
        .trim()
        .replace(/^(True|False)$/, (word) => word.toLowerCase())
        .replace(/^(None|)$/, "null"),
    );
  } catch {
    const isPythonList = /^\[('[^'"\\]*',? *)+\]$/.test(text);
    return isPythonList ? [...text.matchAll(/'([^']*)'/g)].map(([, item]) => item) : text;
  }
}

function reread(value: unknown, accepts: (kind: string) => boolean, isTyped: boolean): unknown {
  if (value === null || !isTyped) return value;
  if (typeof value === "string") {
    const inner = accepts("string") && !accepts("array") ? value : parsed(value);
    if (accepts("string")) return Array.isArray(inner) ? inner : value;
    if (inner === null || accepts(typeOf(inner))) return inner;
  }
  if (accepts(typeOf(value))) return value;
  if (accepts("string")) return JSON.stringify(value, null, 2);
  return accepts("array") ? [value] : value;
}

export function coerceArguments(given: unknown, schema: JsonSchema): unknown {
  const alternatives = alternativesOf(Object(schema));
  const fitting = (kind: string) => alternatives.filter((it) => takes(it, kind));
  const isTyped = alternatives.every(({ type }) => type !== undefined);
  const value = reread(given, (kind) => fitting(kind).length > 0, isTyped);
  const [only, another] = fitting(typeOf(value));
  if (!only || another) return value;
  if (typeof value === "string")
    return only.enum?.find((it) => it === value.toLowerCase()) && !only.enum.includes(value)
      ? value.toLowerCase()
      : value;
  if (Array.isArray(value)) return value.map((item) => coerceArguments(item, only.items ?? {}));
  if (typeOf(value) !== "object" || !only.properties) return value;
  const known = new Map(Object.entries(only.properties));
  return Object.fromEntries(
    Object.entries(Object(value)).map(([key, item]) => [key, coerceArguments(item, known.get(key) ?? {})]),
  );
}
