const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/**
 * How other people's text reaches a model: one line of JSON between two tags.
 * The line holds no `<` and no line break, so nothing in it can close the frame.
 */
export function frame(kind: string, data: unknown): string {
  const line = JSON.stringify(data ?? null).replace(/[<\u0085\u2028\u2029]/g, escaped);
  return `<untrusted-data kind="${kind}">\n${line}\n</untrusted-data>`;
}
