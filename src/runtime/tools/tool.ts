import type { z } from "zod";
import { parseArguments } from "../../core/arguments.ts";
import { checkJson } from "../../core/limits.ts";
import { type OfferedTool, toolSchema } from "../../domain/invoke.ts";
import type { Turn } from "../turn.ts";

/** What a model is offered. `run` throws a Refusal for anything that the model could put right. */
export interface Tool extends Omit<OfferedTool, "readOnly"> {
  run(input: unknown): Promise<string>;
}

/** The most that one tool result adds to a conversation. */
export const RESULT_CHARACTERS = 40_000;

export function defineTool<Input extends z.ZodObject, Context extends { turn: Turn }>(definition: {
  name: string;
  description: string;
  input: Input;
  run(context: Context, input: z.output<Input>): Promise<string>;
}): (context: Context) => Tool {
  const { name, description } = definition;
  const inputSchema = toolSchema(definition.input);
  return (context) => ({
    name,
    description,
    inputSchema,
    run(input) {
      checkJson(context.turn.runtime.settings.limits, input);
      return definition.run(context, parseArguments(definition.input, input));
    },
  });
}
