import { parentPort } from "node:worker_threads";
import { Ajv, type AnySchemaObject, MissingRefError, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { messageOf } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";

function problemWith(schema: AnySchemaObject, body: unknown): string | null {
  const { $schema, $async: _, ...rules } = schema;
  const draft = /draft-0\d/.test(String($schema)) ? Ajv : /2019-09/.test(String($schema)) ? Ajv2019 : Ajv2020;
  const ajv = new draft({ strict: false, logger: false });
  formats.default(ajv);

  let validate: ValidateFunction;
  try {
    validate = ajv.compile(rules);
  } catch (error) {
    if (error instanceof MissingRefError) {
      return `body_schema refers to ${clip(error.missingRef, 200)}, which is not in it. A remote $ref is never fetched: copy it into $defs.`;
    }
    return `body_schema is not a valid JSON Schema: ${clip(messageOf(error), 400)}.`;
  }
  if (validate(body)) return null;
  return `The body does not match body_schema: ${clip(ajv.errorsText(validate.errors, { dataVar: "body" }), 600)}.`;
}

parentPort?.once("message", ({ schema, body }) => parentPort?.postMessage(problemWith(schema, body)));
parentPort?.postMessage("ready");
