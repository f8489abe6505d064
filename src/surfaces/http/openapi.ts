import { z } from "zod";
import { httpStatus } from "../../core/errors.ts";
import { version } from "../../core/package.ts";
import { operations } from "../../domain/all-operations.ts";
import { aliases } from "./aliases.ts";

function json(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io,
    // Results may gain fields in any release.
    override: ({ jsonSchema }) =>
      void (io === "output" && jsonSchema.additionalProperties === false && delete jsonSchema.additionalProperties),
  });
  return { "application/json": { schema: rest } };
}

const refusal = z.object({
  ok: z.literal(false),
  error: z.object({ code: z.enum(Object.keys(httpStatus)), message: z.string() }),
});

const responses = (value: z.ZodType) => ({
  200: { description: "Done.", content: json(z.object({ ok: z.literal(true), value }), "output") },
  default: { $ref: "#/components/responses/Refusal" },
});

const text = { type: "string" };

export function openApiDocument() {
  const operationPaths = operations.map(({ name, description, allow, input, output }) => [
    `/api/ops/${name}`,
    {
      post: {
        operationId: name,
        description,
        "x-roles": allow,
        requestBody: { content: json(input, "input") },
        responses: responses(output),
      },
    },
  ]);
  const aliasPaths = aliases.map(({ method, path, operation }) => [
    path,
    {
      [method]: {
        description: `An alias of ${operation}. team_id stands for project_id.`,
        responses: responses(z.unknown()),
      },
    },
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Troupe", version },
    security: [{ token: [] }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Refusal: {
          description: "Refused. Unless the code is unavailable, nothing was changed.",
          content: json(refusal, "output"),
        },
      },
    },
    paths: {
      ...Object.fromEntries([...operationPaths, ...aliasPaths]),
      "/api/events": {
        get: {
          description: "Server-sent events, from now on or from after Last-Event-ID.",
          parameters: [
            { name: "Last-Event-ID", in: "header", schema: text },
            { name: "after", in: "query", schema: text },
            { name: "project_id", in: "query", schema: text },
          ],
          responses: { 200: { description: "The stream.", content: { "text/event-stream": { schema: text } } } },
        },
      },
      "/metrics": { get: { responses: { 200: { description: "In Prometheus's text format." } } } },
      "/healthz": { get: { security: [], responses: { 200: { description: "The host is ready." } } } },
    },
  };
}
