import { z } from "zod";
import type { Actor, MemberActor } from "../core/actor.ts";
import { isCoordinating } from "../core/actor.ts";
import { coerceArguments, type JsonSchema } from "../core/argument-coercion.ts";
import { parseArguments } from "../core/arguments.ts";
import { Refusal } from "../core/errors.ts";
import { checkJson } from "../core/limits.ts";
import type { Settings } from "../core/settings.ts";
import { clip, listOf, nameKey, quote } from "../core/text.ts";
import { operations } from "./all-operations.ts";
import type { Services, TeamContext } from "./kernel/context.ts";
import type { Call, Operation } from "./kernel/operation.ts";

const byName = new Map<string, Operation>(operations.map((operation) => [operation.name, operation]));

/** The one place where authority is decided. */
function whyUnauthorized({ name, allow, instead = "", reach = "mcp" }: Operation, actor: Actor): string | undefined {
  const coordinating = isCoordinating(actor);
  if (!allow.includes(actor.role) && !(coordinating && allow.includes("coordinator"))) {
    const callers = allow.map((caller) => (caller === "coordinator" ? "the Coordinator's turns" : `${caller} tokens`));
    return `${name} is for ${callers.join(" or ")}, and yours is ${actor.role}. ${instead}`.trim();
  }
  if (actor.viaModel && reach === "direct") return `${name} is not offered to models. The owner can use the CLI.`;
  const inTurns = reach === "turn" || (reach === "coordinator" && coordinating);
  if (actor.role === "member" && actor.turnId && !inTurns) return `${name} is not one of a turn's tools.`;
  return undefined;
}

function isGiven(input: unknown, path: string): boolean {
  const [key = "", inner] = path.split(".");
  const value = Object(input)[key];
  return inner ? Array.isArray(value) && value.some((item) => isGiven(item, inner)) : value !== undefined;
}

/** Names are `noun_verb`, so whoever has the noun right is shown the rest. */
function unknownOperation(name: string): Refusal {
  const [noun] = nameKey(name).split(/[\W_]/);
  const alike = [...byName.keys()].filter((known) => known.startsWith(`${noun}_`)).sort();
  const hint = alike.length > 0 ? `Those that begin so: ${listOf(alike)}.` : "See /api/openapi.json.";
  return new Refusal("not-found", `No operation ${quote(name)}. ${hint}`);
}

const schemas = new Map<Operation, JsonSchema>();

function schemaOf(operation: Operation): JsonSchema {
  const schema = schemas.get(operation) ?? toolSchema(operation.input);
  schemas.set(operation, schema);
  return schema;
}

/** The operation and its parsed arguments, if the caller may make this call. */
function admit({ limits }: Settings, actor: Actor, name: string, given: unknown) {
  const operation = byName.get(name);
  if (!operation) throw unknownOperation(clip(name, 80));
  const refused = whyUnauthorized(operation, actor);
  if (refused) throw new Refusal("forbidden", refused);
  checkJson(limits, given);
  const input = actor.viaModel ? coerceArguments(given, schemaOf(operation)) : given;
  // Text that has been read as JSON must keep to the limits too.
  if (input !== given) checkJson(limits, input);
  const reserved = actor.viaModel && operation.ownerArguments?.find((path) => isGiven(input, path));
  if (reserved) throw new Refusal("forbidden", `${reserved} is not offered to models. The owner can set it by CLI.`);
  return { operation, input: parseArguments(operation.input, input) };
}

export async function invoke(services: Services, call: Call, name: string, given: unknown): Promise<unknown> {
  const { operation, input } = admit(services.settings, call.actor, name, given);
  return operation.execute(services, call, input);
}

/** Whether `invokeWithin` can run it. */
export const isOneChange = (name: string) => byName.get(name)?.executeWithin !== undefined;

/** Runs an operation as a part of a change that an active member is making. The result may be a `Wait`. */
export async function invokeWithin(
  context: TeamContext,
  actor: MemberActor,
  name: string,
  given: unknown,
): Promise<unknown> {
  const { operation, input } = admit(context.settings, actor, name, given);
  if (!operation.executeWithin) throw new Error(`${name} is not one change.`);
  return operation.executeWithin(context, actor, input);
}

export interface OfferedTool {
  name: string;
  description: string;
  inputSchema: { type: "object" } & Record<string, unknown>;
  readOnly: boolean;
}

/** Drops what costs tokens and tells a model nothing. */
export function toolSchema(input: z.ZodObject, { isForTurn = false } = {}): OfferedTool["inputSchema"] {
  // A turn pays for its schemas at every step, and a refusal tells it of any bound that it breaks.
  const bounds = isForTurn ? ["minimum", "maximum", "minItems", "maxItems", "default"] : [];
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      if (Number(jsonSchema.maximum) >= 1e9) delete jsonSchema.maximum;
      for (const noise of ["minLength", "maxLength", "propertyNames", ...bounds]) delete jsonSchema[noise];
    },
  });
  return { ...schema, type: "object" };
}

const offers = new Map<string, OfferedTool[]>();

/** The operations that a model acting for this caller may call, without the arguments that it may not send. */
export function toolsFor(actor: Actor): OfferedTool[] {
  const inTurn = actor.role === "member" && actor.turnId !== undefined;
  const kind = isCoordinating(actor) ? "coordinator" : inTurn ? "turn" : actor.role;
  const tools =
    offers.get(kind) ??
    [...byName.values()]
      .filter((operation) => !whyUnauthorized(operation, { ...actor, viaModel: true }))
      .map(({ name, description, input, effect = "changes", ownerArguments = [], unlisted = [] }) => {
        const hidden = [
          ...ownerArguments,
          ...(actor.role === "member" ? ["project_id"] : []),
          ...(inTurn ? unlisted : []),
        ];
        const shown = Object.entries(input.shape).filter(([key]) => !hidden.includes(key));
        const inputSchema = toolSchema(z.object(Object.fromEntries(shown)), { isForTurn: inTurn });
        for (const [list = "", key] of ownerArguments.map((path) => path.split("."))) {
          if (key) delete Object(inputSchema.properties)[list].items.properties[key];
        }
        return { name, description, inputSchema, readOnly: effect !== "changes" };
      });
  offers.set(kind, tools);
  return tools;
}
