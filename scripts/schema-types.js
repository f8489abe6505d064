import { z } from "zod";

/** A JSON Schema as a TypeScript type. */
export function typeOf(schema) {
  const options =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) && schema.type.map((type) => ({ ...schema, type })));
  if (options) return [...new Set(options.map(typeOf))].join(" | ");
  if (schema.enum || "const" in schema)
    return (schema.enum ?? [schema.const]).map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `Array<${typeOf(schema.items ?? {})}>`;
  if (schema.type === "integer") return "number";
  if (schema.type !== "object") return schema.type ?? "unknown";
  if (!schema.properties) return `Record<string, ${typeOf(schema.additionalProperties || {})}>`;
  const fields = Object.entries(schema.properties).map(
    ([name, field]) => `${name}${schema.required?.includes(name) ? "" : "?"}: ${typeOf(field)}`,
  );
  return fields.length > 0 ? `{ ${fields.join("; ")} }` : "Record<string, never>";
}

export const schemasOf = ({ input, output }) => ({
  input: z.toJSONSchema(input, { io: "input" }),
  output: z.toJSONSchema(output),
});
