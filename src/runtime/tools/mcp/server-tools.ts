import { Refusal, unlessRefused } from "../../../core/errors.ts";
import { textFrame } from "../../../core/frame.ts";
import type { Media } from "../../../core/media.ts";
import { clip, clipMiddle } from "../../../core/text.ts";
import type { Turn } from "../../turns/turn.ts";
import { mediaOutput, outsideTool, RESULT_CHARACTERS, readArguments, type Tool } from "../tool.ts";
import type { CallResult, ListedTool, ServerConnection } from "./connection.ts";
import { portableSchema } from "./portable.ts";

/** A description is paid for with every request. */
const DESCRIPTION_CHARACTERS = 4000;

function partInWords(part: CallResult["content"][number]): string {
  const { uri, text, mimeType } = Object(part.resource ?? part);
  if (typeof text === "string") return uri ? `${uri}:\n${text}` : text;
  if (imagesIn({ content: [part] }).length > 0) return "[An image follows.]";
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

const imagesIn = ({ content }: Pick<CallResult, "content">): Media[] =>
  content.flatMap((part) => {
    const bytes = Buffer.from(part.type === "image" ? String(Object(part).data) : "", "base64");
    return unlessRefused(() => mediaOutput("The tool's image", bytes))?.media ?? [];
  });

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
    const framed = textFrame("tool-result", clipMiddle(connection.redact(resultInWords(result)), RESULT_CHARACTERS));
    if (result.isError) throw new Refusal("invalid", framed);
    return { text: framed, media: imagesIn(result) };
  }
  return outsideTool({
    name,
    description: clip(connection.redact(listed.description || listed.name), DESCRIPTION_CHARACTERS),
    inputSchema,
    run,
  });
}
