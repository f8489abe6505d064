import type { LanguageModelV3Message, LanguageModelV3StreamPart, LanguageModelV3ToolCall } from "@ai-sdk/provider";
import { withoutReasoning } from "../../../core/models/closing-text.ts";
import { type Shortfall, shortfallOf } from "./stop-reasons.ts";

export type Message = LanguageModelV3Message;
type Part = Extract<Message, { role: "assistant" }>["content"][number];
type Prose = Extract<Part, { type: "text" | "reasoning" }>;

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
  /** Why it cannot be run: its arguments are not JSON, or the reply ended in the middle of them. */
  fault?: "malformed" | "cut";
}

function callIn({ toolCallId: id, toolName: tool, input }: LanguageModelV3ToolCall): ToolCall {
  try {
    return { id, tool, input: JSON.parse(input.trim() || "{}") };
  } catch {
    return { id, tool, input, fault: "malformed" };
  }
}

/** The client for compatible servers files Gemini's signature under the server's name, but sends back only one under `google`. */
function forReplay(metadata: Part["providerOptions"]): Part["providerOptions"] {
  const google = metadata?.compatible ?? metadata?.ollama;
  return google ? { google } : metadata;
}

/** A reply as it is put together. Each part keeps what its provider attached, such as a signature that must be sent back. */
class Draft {
  readonly content: Part[] = [];
  readonly calls: ToolCall[] = [];
  /** The calls that have begun and not ended, by id. */
  readonly begun = new Map<string, string>();
  readonly #open = new Map<string, Prose>();

  write(
    type: Prose["type"],
    part: { type: string; id: string; delta?: string; providerMetadata?: Part["providerOptions"] },
  ) {
    let prose = this.#open.get(type + part.id);
    if (!prose || part.type.endsWith("-start")) {
      prose = { type, text: "" } as Prose;
      this.#open.set(type + part.id, prose);
      this.content.push(prose);
    }
    prose.text += part.delta ?? "";
    if (part.providerMetadata) prose.providerOptions = part.providerMetadata;
  }

  call(call: ToolCall, providerOptions?: Part["providerOptions"]): void {
    // Providers refuse a conversation in which a call's arguments are anything but an object.
    const input = call.input instanceof Object && !Array.isArray(call.input) ? call.input : {};
    this.begun.delete(call.id);
    this.calls.push(call);
    this.content.push({ type: "tool-call", toolCallId: call.id, toolName: call.tool, input, providerOptions });
  }

  /** A call that was cut reaches here unfinished, as text that is not JSON, or with no arguments at all. */
  markCut(): void {
    for (const [id, tool] of this.begun) this.call({ id, tool, input: {}, fault: "cut" });
    const last = this.calls.at(-1);
    const isLast = this.content.at(-1)?.type === "tool-call";
    if (last && isLast && (last.fault || Object.keys(Object(last.input)).length === 0)) last.fault = "cut";
  }
}

/** Reads a streamed reply. Past `limit` characters it hangs up, since a model that repeats itself may never stop. */
export async function readReply(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  { onText, limit = Infinity }: { onText?(text: string): void; limit?: number } = {},
) {
  const draft = new Draft();
  let finish: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;
  let characters = 0;
  for await (const part of stream) {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        draft.write("text", part);
        if (part.type === "text-delta" && part.delta) onText?.(part.delta);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        draft.write("reasoning", part);
        break;
      case "tool-input-start":
        draft.begun.set(part.id, part.toolName);
        break;
      case "tool-call":
        draft.call(callIn(part), forReplay(part.providerMetadata));
        break;
      case "finish":
        finish = part;
        break;
      case "error":
        throw part.error;
    }
    if ("delta" in part) characters += part.delta.length;
    if (characters > limit) break;
  }

  const tooLong: Shortfall = { kind: "length", cause: "it was longer than TROUPE_MAX_REPLY_CHARACTERS" };
  const shortfall = characters > limit ? tooLong : finish && shortfallOf(finish.finishReason);
  const { unified = "error", raw } = finish?.finishReason ?? {};
  if (!shortfall && (unified === "error" || (unified === "other" && !raw)))
    throw new Error("its stream ended before the reply did");
  if (shortfall) draft.markCut();
  const { content, calls } = draft;
  const details = finish?.providerMetadata?.openaiCompatible;
  const message: Message = {
    role: "assistant",
    content,
    ...(details && { providerOptions: { openaiCompatible: details } }),
  };
  const text = withoutReasoning(content.map((part) => (part.type === "text" ? part.text : "")).join(""), {
    isCut: shortfall !== undefined,
  });
  return { message, text, calls, shortfall, usage: finish?.usage, characters };
}
