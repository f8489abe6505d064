// Models write LF and no byte order mark, whatever they have read. These keep a file's own habits.

const BOM = "\ufeff";
const LINE_END = /\r\n|\r|\n/g;

export const withoutBom = (text: string) => (text.startsWith(BOM) ? text.slice(1) : text);

/** Each line with its ending. */
export const linesOf = (text: string) => text.split(/(?<=\n|\r(?!\n))/);

/** The ending that most of a text's lines have. */
function usualEnding(text: string): string | undefined {
  const counts = new Map<string, number>();
  for (const [ending] of text.matchAll(LINE_END)) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

const endedWith = (text: string, ending: string | undefined) => (ending ? text.replace(/\r?\n/g, ending) : text);

/** A file's new content, with the mark and the line endings that it had. */
export function spelledLike(before: string, content: string): string {
  const ending = usualEnding(before);
  const text = ending === "\n" ? content : endedWith(content, ending);
  return before.startsWith(BOM) ? BOM + withoutBom(text) : text;
}

/** Where a piece occurs in a text, whatever the line endings of either. Each place is a start and an end. */
export function occurrences(text: string, piece: string): [number, number][] {
  const [plain, wanted] = [text.replace(LINE_END, "\n"), piece.replace(LINE_END, "\n")];
  let [inPlain, inText] = [0, 0];
  function advanceTo(position: number): number {
    for (; inPlain < position; inPlain++) inText += text.startsWith("\r\n", inText) ? 2 : 1;
    return inText;
  }
  const found: [number, number][] = [];
  for (let at = wanted ? plain.indexOf(wanted) : -1; at >= 0; at = plain.indexOf(wanted, at + wanted.length))
    found.push([advanceTo(at), advanceTo(at + wanted.length)]);
  return found;
}

/** Puts new text in those places. It takes the endings of what it replaces, and no other line changes. */
export function replaceAt(text: string, places: [number, number][], replacement: string): string {
  const usual = usualEnding(text);
  const pieces = places.map(([start, end], index) => {
    const ending = usualEnding(text.slice(start, end)) ?? usual;
    return text.slice(places[index - 1]?.[1] ?? 0, start) + endedWith(replacement, ending);
  });
  return pieces.join("") + text.slice(places.at(-1)?.[1] ?? 0);
}
