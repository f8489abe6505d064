import { Refusal } from "../../../core/errors.ts";
import { frame } from "../../../core/frame.ts";
import { clip, clipMiddle } from "../../../core/text.ts";
import type { Turn } from "../../turns/turn.ts";
import { RESULT_CHARACTERS, readArguments, type Tool, toolNamed } from "../tool.ts";
import type { CallResult, ListedTool, ServerConnection } from "./connection.ts";
import { portableSchema } from "./portable.ts";

/** A description is paid for with every request. */
const DESCRIPTION_CHARACTERS = 4000;

function partInWords(part: CallResult["content"][number]): string {
  const { uri, text, mimeType } = Object(part.resource ?? part);
  if (typeof text === "string") return uri ? `${uri}:\n${text}` : text;
  return part.type === "resource_link"
    ? `A link to ${uri}`
    : `[${[mimeType ?? part.type, uri].filter(Boolean).join(" ")} left out]`;
}

function isSameJson(text: string, json: string): boolean {
  try {
    return JSON.stringify(JSON.parse(text)) === json;
  } catch {
    return false;
  }
}

/** Many servers give their structured result as text too, and it is not paid for twice. */
function resultInWords({ content, structuredContent }: CallResult): string {
  const texts = content.map(partInWords);
  const json = JSON.stringify(structuredContent ?? undefined);
  return (json && !texts.some((text) => isSameJson(text, json)) ? [...texts, json] : texts).join("\n");
}

interface Source {
  turn: Turn;
  serverName: string;
  connection: ServerConnection;
  /** The tools that need no approval. */
  allow: string[];
}

export function serverTool({ turn, serverName, connection, allow }: Source, listed: ListedTool, name: string): Tool {
  const { inputSchema, restore } = portableSchema(listed.inputSchema);
  async function run(given: unknown, signal: AbortSignal) {
    const input = restore(readArguments(turn, given, inputSchema));
    if (!allow.includes(listed.name) && !allow.includes("*")) {
      const action = { tool: name, input, preview: JSON.stringify(input, null, 2) };
      await turn.requireApproval(action, `call ${listed.name} on ${serverName}`, signal);
    }
    const result = await connection.call(listed.name, input, signal);
    const framed = frame("tool-result", clipMiddle(connection.redact(resultInWords(result)), RESULT_CHARACTERS));
    if (result.isError) throw new Refusal("invalid", framed);
    return framed;
  }
  return {
    name,
    description: clip(connection.redact(listed.description || listed.name), DESCRIPTION_CHARACTERS),
    inputSchema,
    run,
  };
}

/** OpenAI's chat protocol takes 128 tools, and a member has up to 48 of its own. */
const MOST_OFFERED = 80;

/** Past that number, the rest are reached through one tool. */
export function withinToolLimit(turn: Turn, tools: Tool[]): Tool[] {
  if (tools.length <= MOST_OFFERED) return tools;
  const rest = tools.slice(MOST_OFFERED - 1);
  const inputSchema: Tool["inputSchema"] = {
    type: "object",
    properties: { tool: { type: "string", enum: rest.map(({ name }) => name) }, arguments_json: { type: "string" } },
    required: ["tool"],
  };
  async function run(given: unknown, signal: AbortSignal) {
    const { tool: name, arguments_json: input } = Object(readArguments(turn, given, inputSchema));
    const tool = toolNamed(rest, String(name));
    return input ? tool.run(input, signal) : frame("tool", { description: tool.description, schema: tool.inputSchema });
  }
  const description = "Call one of your other tools. Without arguments_json, this gives its description and schema.";
  return [...tools.slice(0, MOST_OFFERED - 1), { name: "more_tools", description, inputSchema, run }];
}
