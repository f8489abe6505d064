/** A picture or a PDF, as a model is shown it. */
export interface Media {
  name: string;
  mediaType: string;
  base64: string;
}

/** Those that every major provider takes, and that a browser can draw without running anything. SVG is neither. */
const SIGNATURES: [mediaType: string, opening: RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["application/pdf", /^%PDF-/],
];

/** By its first bytes, since a name can say anything. */
export function mediaTypeOf(bytes: Buffer): string | undefined {
  const opening = bytes.toString("latin1", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(opening))?.[0];
}

export const isImage = (mediaType: string) => mediaType.startsWith("image/");

/** Anthropic, which takes the least, refuses an image of more than 5 MB in base64. */
export const MOST_MEDIA_BYTES = 3_750_000;
