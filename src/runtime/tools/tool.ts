import type { z } from "zod";
import { coerceArguments, type JsonSchema } from "../../core/argument-coercion.ts";
import { parseArguments } from "../../core/arguments.ts";
import { Refusal } from "../../core/errors.ts";
import { textFrame } from "../../core/frame.ts";
import { checkJson } from "../../core/limits.ts";
import { MOST_MEDIA_BYTES, mediaTypeOf } from "../../core/media.ts";
import { listOf, plural, quote } from "../../core/text.ts";
import { type OfferedTool, toolSchema } from "../../domain/invoke.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { pageOfText } from "../../domain/messaging/attachments.ts";
import type { Rest } from "../turns/tool-call.ts";
import type { ToolOutput, Turn } from "../turns/turn.ts";

/** What a model is offered. It throws a Refusal for anything that the model could put right. */
export interface Tool extends Omit<OfferedTool, "readOnly"> {
  /** Called in the change that journals the call. A tool whose effect is outside the store does nothing there, and returns the rest. */
  start(context: TeamContext, input: unknown, signal: AbortSignal): Promise<ToolOutput | Rest>;
}

/** A tool whose effect is outside the store. */
export interface OutsideTool extends Tool {
  run(input: unknown, signal: AbortSignal): Promise<string | ToolOutput>;
}

export const outsideTool = (tool: Omit<OutsideTool, "start">): OutsideTool => ({
  ...tool,
  start: async (_, input, signal) => async () => tool.run(input, signal),
});

/** The most that one tool result adds to a conversation. */
export const RESULT_CHARACTERS = 40_000;

/** A model's arguments as the schema wants them. The limits hold both before and after text is read as JSON. */
export function readArguments({ runtime: { settings } }: Turn, given: unknown, schema: JsonSchema): unknown {
  checkJson(settings.limits, given);
  const input = coerceArguments(given, schema);
  checkJson(settings.limits, input);
  return input;
}

export function defineTool<Input extends z.ZodObject, Context extends { turn: Turn }>(definition: {
  name: string;
  description: string;
  input: Input;
  run(context: Context, input: z.output<Input>, signal: AbortSignal): Promise<string | ToolOutput>;
}): (context: Context) => OutsideTool {
  const { name, description } = definition;
  const inputSchema = toolSchema(definition.input, { isForTurn: true });
  return (context) =>
    outsideTool({
      name,
      description,
      inputSchema,
      run(given, signal) {
        const input = readArguments(context.turn, given, inputSchema);
        return definition.run(context, parseArguments(definition.input, input), signal);
      },
    });
}

/** One page of a long text, and how to go on. */
export function pageInWords(kind: string, whole: string, from: number): string {
  const { text, nextFrom } = pageOfText(whole, from);
  const more = nextFrom === null ? "" : `\n[${plural(whole.length, "character")} in all. Go on with from ${nextFrom}.]`;
  return textFrame(kind, text) + more;
}

/** The way to read a picture or a PDF that is too large to be shown. */
export const USE_A_COMMAND =
  "Take its text, or make a smaller copy, with a command. An attachment must be saved first, with save_as.";

/** A picture or a PDF as a tool's result, if the bytes are one. */
export function mediaOutput(name: string, bytes: Buffer): ToolOutput | undefined {
  const mediaType = mediaTypeOf(bytes);
  if (!mediaType) return undefined;
  if (bytes.length > MOST_MEDIA_BYTES)
    throw new Refusal(
      "too-large",
      `${name} is too large to be shown, at ${bytes.length} bytes. The most is ${MOST_MEDIA_BYTES}. ${USE_A_COMMAND}`,
    );
  return { text: `${name} (${mediaType}) follows.`, media: [{ name, mediaType, base64: bytes.toString("base64") }] };
}

export function toolNamed(tools: Tool[], name: string): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool)
    throw new Refusal("not-found", `No tool ${quote(name)}. Tools: ${listOf(tools.map((known) => known.name))}.`);
  return tool;
}
