import { NO_REPLY } from "../../../core/models/closing-text.ts";
import type { Message } from "./reply-stream.ts";

// Providers sign a model's reasoning, and want it back unchanged. Claude's signature also covers the system prompt, the tools
// and every message before it. When any of those changes, the documented cure is to send none of the earlier reasoning.

const signedParts = (message: Message) =>
  message.role === "assistant"
    ? message.content.filter(({ type, providerOptions: by }) => type === "reasoning" && (by?.anthropic || by?.bedrock))
    : [];

/** Notes which instructions and tools a reply's reasoning is bound to. Providers ignore options under another name. */
export function bindReasoning(message: Message, prefix: () => string): void {
  for (const part of signedParts(message))
    part.providerOptions = { ...part.providerOptions, troupe: { prefix: prefix() } };
}

export function isBoundElsewhere(messages: Message[], prefix: () => string): boolean {
  const last = messages.findLast((message) => signedParts(message).length > 0);
  return last !== undefined && signedParts(last)[0]?.providerOptions?.troupe?.prefix !== prefix();
}

/** Providers refuse text that is only white space, and an empty message. With no message, the mail before it would look unhandled. */
export function replayable(message: Message): Message {
  if (message.role !== "assistant") return message;
  const content = message.content.filter((part) => part.type !== "text" || part.text.trim() !== "");
  const saysSomething = content.some(({ type }) => type !== "reasoning");
  return saysSomething ? { ...message, content } : { role: "assistant", content: [{ type: "text", text: NO_REPLY }] };
}

export function withoutSignatures(message: Message): Message {
  if (message.role !== "assistant") return message;
  const kept = message.content.filter(({ type }) => type !== "reasoning");
  return replayable({ role: "assistant", content: kept.map(({ providerOptions: _, ...part }) => part) });
}
