// What can be taken out of a conversation and had again for the asking. It is cheaper to lose than what a summary loses.

import { isImage } from "../../../core/media.ts";
import { clipMiddle, tokensIn } from "../../../core/text.ts";
import type { Message } from "./reply-stream.ts";

const isMedia = ({ type }: { type: string }) => type === "file";

export const hasMedia = ({ role, content }: Message) => role === "user" && content.some(isMedia);

/** `why` completes "The image or PDF here …". */
export const withoutMedia = (message: Message, why: string): Message =>
  message.role === "user" && hasMedia(message)
    ? {
        role: "user",
        content: [
          ...message.content.filter((part) => !isMedia(part)),
          { type: "text", text: `[The image or PDF here ${why}]` },
        ],
      }
    : message;

export const MEDIA_SHED = "was taken out to save room. Read it again if you need it.";

/** A result is large past the first figure, and keeps as much of its two ends as the second. */
const CHARACTERS = { large: 1500, kept: 400 };

export function withoutBulk(message: Message): Message {
  if (message.role !== "tool") return withoutMedia(message, MEDIA_SHED);
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || !("value" in part.output)) return part;
    const { value } = part.output;
    if (typeof value !== "string" || value.length <= CHARACTERS.large) return part;
    const rest = `${clipMiddle(value, CHARACTERS.kept)}\n[This old result was cut to save room. Make the call again if you need it.]`;
    return { ...part, output: { type: "text", value: rest } as const };
  });
  return { ...message, content };
}

/** A provider counts a picture by its pixels, up to about this, and a PDF by its pages. Neither follows the length of its base64. */
const TOKENS = { image: 2000, pdfCharacters: 40 };

export const tokensOfMedia = (mediaType: string, base64: string) =>
  isImage(mediaType) ? TOKENS.image : Math.ceil(base64.length / TOKENS.pdfCharacters);

export function tokensOfMessage(message: Message, json?: string): number {
  if (message.role !== "user" || !hasMedia(message)) return tokensIn(json ?? JSON.stringify(message));
  const each = message.content.map((part) =>
    part.type === "text" ? tokensIn(part.text) : tokensOfMedia(part.mediaType, String(part.data)),
  );
  return each.reduce((sum, tokens) => sum + tokens, 0);
}
