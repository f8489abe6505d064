import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { OCTOKIT_INSTALL } from "../programs.ts";

const installed = (path) => join(OCTOKIT_INSTALL, path);
const DESCRIPTION = installed("openapi/generated/api.github.com.json");

let loaded;

/** OpenAPI 3.0 allows `nullable` without a type, and JSON Schema does not. */
const withNull = (_, value) =>
  value?.nullable === true && !value.type ? { anyOf: [{ ...value, nullable: undefined }, { type: "null" }] } : value;

function load() {
  const spec = JSON.parse(readFileSync(DESCRIPTION, "utf8"), withNull);
  const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false }));
  ajv.addSchema({ components: { schemas: spec.components.schemas } }, "github");
  return { spec, ajv, validators: new Map() };
}

const resolved = (part) =>
  part?.$ref
    ? resolved(
        part.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], loaded.spec),
      )
    : part;

const SAMPLES = { uri: "https://example.invalid/", "date-time": "2030-01-01T00:00:00Z", email: "a@example.invalid" };

/** `given`, with the simplest valid value for each required field that it leaves out. */
function completed(part, given) {
  const schema = resolved(part);
  const choices = schema.anyOf ?? schema.oneOf;
  if (given === null || (given === undefined && (schema.nullable || choices?.at(-1).type === "null"))) return null;
  if (choices) return completed(choices.find((choice) => resolved(choice).type === typeof given) ?? choices[0], given);
  if (schema.allOf) return schema.allOf.reduce((value, each) => completed(each, value), given);
  if (schema.type === "array") return (given ?? []).map((item) => completed(schema.items, item));
  if (!schema.properties)
    return (
      given ??
      schema.enum?.[0] ??
      { string: SAMPLES[schema.format] ?? "", boolean: false, object: {} }[schema.type] ??
      1
    );
  const keys = new Set([
    ...(schema.required ?? []),
    ...Object.keys(given ?? {}).filter((key) => given[key] !== undefined),
  ]);
  return Object.fromEntries(
    [...keys].map((key) => {
      if (!schema.properties[key]) throw new Error(`GitHub's ${schema.title ?? "answer"} has no field ${key}.`);
      return [key, completed(schema.properties[key], given?.[key])];
    }),
  );
}

function faultsIn(schema, value) {
  const { ajv, validators } = loaded;
  if (!validators.has(schema))
    validators.set(
      schema,
      ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"github#/components'))),
    );
  const validate = validators.get(schema);
  return validate(value) ? undefined : ajv.errorsText(validate.errors);
}

/** One operation of GitHub's published description, by a route such as "GET /user". */
export function described(route) {
  loaded ??= load();
  const [method, path] = route.split(" ");
  const { parameters = [], requestBody, responses } = loaded.spec.paths[path][method.toLowerCase()];
  const json = (part) => resolved(part)?.content?.["application/json"]?.schema;
  return {
    takes: (name) => parameters.some((parameter) => resolved(parameter).name === name),
    faultsInRequest: (body) => json(requestBody) && faultsIn(json(requestBody), body),
    answer(status, given) {
      if (!responses[status]) throw new Error(`GitHub does not answer ${route} with ${status}.`);
      const schema = json(responses[status]);
      const value = schema ? completed(schema, given) : given;
      const faults = schema && faultsIn(schema, value);
      if (faults) throw new Error(`The stand-in's answer to ${route} is not GitHub's: ${faults}`);
      return value;
    },
  };
}

export const faultsInQuery = async (query) =>
  (await import(pathToFileURL(installed("graphql-schema/index.js")))).validate(query);
