import type { LanguageModelV3Message, LanguageModelV3StreamPart, LanguageModelV3ToolCall } from "@ai-sdk/provider";

export type Message = LanguageModelV3Message;
type Part = Extract<Message, { role: "assistant" }>["content"][number];
type Prose = Extract<Part, { type: "text" | "reasoning" }>;

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
  malformed: boolean;
}

function callIn({ toolCallId: id, toolName: tool, input }: LanguageModelV3ToolCall): ToolCall {
  try {
    return { id, tool, input: JSON.parse(input.trim() || "{}"), malformed: false };
  } catch {
    return { id, tool, input, malformed: true };
  }
}

/** Puts a streamed reply together. Each part keeps what its provider attached, such as a signature that must be sent back. */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onText: (text: string) => void = () => {},
) {
  const content: Part[] = [];
  const calls: ToolCall[] = [];
  const open = new Map<string, Prose>();
  let finish: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;

  function write(
    type: Prose["type"],
    part: { id: string; delta?: string; providerMetadata?: Prose["providerOptions"] },
    isNew: boolean,
  ) {
    let prose = open.get(type + part.id);
    if (!prose || isNew) {
      prose = { type, text: "" } as Prose;
      open.set(type + part.id, prose);
      content.push(prose);
    }
    prose.text += part.delta ?? "";
    if (part.providerMetadata) prose.providerOptions = part.providerMetadata;
    if (type === "text" && part.delta) onText(part.delta);
  }

  for await (const part of stream) {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        write("text", part, part.type === "text-start");
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        write("reasoning", part, part.type === "reasoning-start");
        break;
      case "tool-call": {
        const call = callIn(part);
        // Providers refuse a conversation in which a call's arguments are anything but an object.
        const input = call.input instanceof Object && !Array.isArray(call.input) ? call.input : {};
        calls.push(call);
        content.push({
          type: "tool-call",
          toolCallId: call.id,
          toolName: call.tool,
          input,
          providerOptions: part.providerMetadata,
        });
        break;
      }
      case "finish":
        finish = part;
        break;
      case "error":
        throw part.error;
    }
  }

  const { unified, raw } = finish?.finishReason ?? {};
  if (!finish || unified === "error" || (unified === "other" && !raw))
    throw new Error("its stream ended before the reply did");
  return {
    content: content.filter((part) => part.type !== "text" || part.text !== ""),
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    calls,
    finish,
  };
}
