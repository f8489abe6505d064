import { digest } from "../../../core/id.ts";
import type { Tool } from "../tool.ts";

// MCP allows tool names and schemas that providers refuse, and one refused tool fails the whole request. So each is rebuilt
// from the part of JSON Schema that all of them take. The server still checks a call against its own schema.

type Schema = Record<string, unknown>;

const isSchema = (value: unknown): value is Schema => value instanceof Object && !Array.isArray(value);
const schemasIn = (value: unknown) => (Array.isArray(value) ? value.filter(isSchema) : []);
const textsIn = (value: unknown) => [value].flat().filter((it) => typeof it === "string");

/** A name of letters, digits, `_` and `-` that starts with no digit. One that is too long or taken ends in a hash. */
export function portableName(wanted: string, most: number, taken: { has(name: string): boolean }): string {
  const plain = wanted.replace(/[^\w-]/g, "_").replace(/^(?![a-zA-Z_])/, "_");
  if (plain.length <= most && !taken.has(plain)) return plain;
  // A tool's own name comes after its server's, and says more.
  const kept = plain.length <= most - 7 ? plain : `${plain.slice(0, 12)}${plain.slice(19 - most)}`;
  return `${kept}_${digest(wanted).slice(0, 6)}`;
}

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const NUMERIC_KEYWORDS = ["minimum", "maximum", "minLength", "maxLength"];

/** References can recur, or multiply a schema's size. Past these, a part is left as "anything". */
const MOST = { depth: 10, parts: 2000 };

/** One schema with the properties of several. A property is required if `every` part requires it, or if `some` part does. */
function merged(parts: Schema[], combine: "every" | "some"): Schema {
  const properties = new Map<string, unknown[]>();
  for (const [name, schema] of parts.flatMap((part) => Object.entries(Object(part.properties))))
    properties.set(name, [...(properties.get(name) ?? []), schema]);
  const oneOfThem = (all: unknown[]) => {
    const distinct = [...new Map(all.map((it) => [JSON.stringify(it), it])).values()];
    return distinct.length === 1 || combine === "some" ? Object.assign({}, ...distinct) : { anyOf: distinct };
  };
  const required = [...properties.keys()].filter((name) => parts[combine]((it) => textsIn(it.required).includes(name)));
  const own = properties.size > 0 && {
    properties: Object.fromEntries([...properties].map(([name, all]) => [name, oneOfThem(all)])),
    required,
  };
  return { ...Object.assign({}, ...parts), ...own };
}

class Rebuilder {
  #parts = 0;

  constructor(private readonly root: Schema) {}

  rebuild(written: unknown, references: string[] = [], depth = 0): Schema {
    if (!isSchema(written) || depth > MOST.depth || this.#parts++ > MOST.parts) return {};
    const inner = (part: unknown) => this.rebuild(part, references, depth + 1);
    const { $ref, allOf, ...rest } = written;
    if (typeof $ref === "string") {
      const target = references.includes($ref) ? { type: "object" } : this.#follow($ref);
      return this.rebuild(
        { ...Object(target), allOf: allOf ?? Object(target).allOf, ...rest },
        [...references, $ref],
        depth + 1,
      );
    }
    if (allOf) return merged([...schemasIn(allOf), rest].map(inner), "some");

    const types = textsIn(rest.type)
      .map((type) => type.toLowerCase())
      .filter((type) => TYPES.includes(type));
    const alternatives =
      types.length > 1
        ? types.map((type) => ({ ...rest, type, description: undefined }))
        : schemasIn(rest.anyOf ?? rest.oneOf);
    const choices = "const" in rest ? [rest.const] : Array.isArray(rest.enum) ? rest.enum : [];
    const isWords = choices.length > 0 && choices.every((choice) => typeof choice === "string" && choice);
    const type =
      types.length > 1 ? undefined : (types[0] ?? (rest.properties ? "object" : isWords ? "string" : undefined));
    const notes = [
      ...textsIn(rest.description),
      choices.length > 0 && !isWords && `One of ${JSON.stringify(choices)}.`,
    ];
    const properties = Object.entries(Object(type === "object" ? rest.properties : {}));
    const schema = {
      type,
      description: notes.filter(Boolean).join(" ") || undefined,
      enum: isWords && type === "string" ? choices : undefined,
      default: rest.default,
      anyOf: alternatives.length > 0 ? alternatives.map(inner) : undefined,
      items: type === "array" ? inner(rest.items) : undefined,
      properties:
        properties.length > 0 ? Object.fromEntries(properties.map(([name, part]) => [name, inner(part)])) : undefined,
      required:
        Array.isArray(rest.required) && properties.length > 0
          ? properties.map(([name]) => name).filter((name) => textsIn(rest.required).includes(name))
          : undefined,
      ...Object.fromEntries(
        NUMERIC_KEYWORDS.map((word) => [word, typeof rest[word] === "number" ? rest[word] : undefined]),
      ),
    };
    return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
  }

  #follow(reference: string): unknown {
    const steps = reference.startsWith("#") ? reference.split("/").slice(1) : [""];
    return steps.reduce<unknown>((at, step) => Object(at)[step.replaceAll("~1", "/").replaceAll("~0", "~")], this.root);
  }
}

/** Providers take no choice between schemas at the top, so the choices become one object. */
function flattened({ anyOf, ...own }: Schema): Schema {
  return anyOf ? merged([merged(schemasIn(anyOf).map(flattened), "every"), own], "some") : own;
}

/** The schema to offer, and the way back from a call of it to the arguments that the server knows. */
export function portableSchema(written: unknown) {
  const { properties, required } = flattened(new Rebuilder(Object(written)).rebuild(written));
  const originals = new Map<string, string>();
  for (const name of Object.keys(Object(properties)))
    originals.set(/^[\w.-]{1,64}$/.test(name) && !originals.has(name) ? name : portableName(name, 64, originals), name);
  const inputSchema: Tool["inputSchema"] = {
    type: "object",
    properties: Object.fromEntries([...originals].map(([offered, name]) => [offered, Object(properties)[name]])),
    required: [...originals].filter(([, name]) => textsIn(required).includes(name)).map(([offered]) => offered),
  };
  const restore = (input: unknown) =>
    Object.fromEntries(Object.entries(Object(input)).map(([name, value]) => [originals.get(name) ?? name, value]));
  return { inputSchema, restore };
}
