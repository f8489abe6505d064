const PIECE = new RegExp(
  [
    /[\p{L}\p{M}\p{N}_@%+=:,./*^-]+|\\[^\n]|'[^']*'|"(?:[^"$`\\]|\\[^\n])*\$?"/u,
    // These marks mean nothing to a shell as they stand in HEAD~1, stash@{0} and test.py::name[case].
    /(?<=\w)~|(?<=@)\{\w+\}|(?<=::\w+)\[[\w.-]+\]/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "uy",
);
/** The redirections that only join or discard output. Where `sh` is not bash, a word after `&>` would be a command. */
const HARMLESS_REDIRECTION =
  /(?:[12]?>&[12]|(?:[12]?>>?|<) ?\/dev\/null)(?=[ \t\n|;]|&&|$)|&> ?\/dev\/null(?= *(?:[\n|;]|&&|$))/y;
const GAP = /(?:[ \t](?:\\\n)*)*(?:;\s*$|(\|\|?|&&|;|\n)(?:[ \t\n]|\\\n)*)?/y;

function unquote(piece: string): string {
  if (piece.startsWith("\\")) return piece.slice(1);
  if (piece.startsWith("'")) return piece.slice(1, -1);
  return piece.startsWith('"') ? piece.slice(1, -1).replace(/\\([$`"\\])/g, "$1") : piece;
}

/** Quotes any text as one word of a POSIX shell. */
export const shellWord = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/**
 * Splits a line into its commands' words. It knows only quotes, `*`, redirections such as `2>&1` and `>/dev/null`, and
 * `|`, `||`, `&&`, `;` and line ends between commands. A line with any other syntax gives undefined, so that nothing
 * which it passes can mean more to a shell.
 */
export function plainCommands(line: string): string[][] | undefined {
  const commands: string[][] = [[]];
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const found = pattern.exec(line);
    at += found?.[0].length ?? 0;
    return found;
  };
  while (at < line.length) {
    if (!take(HARMLESS_REDIRECTION)) {
      const pieces: string[] = [];
      for (let piece = take(PIECE); piece; piece = take(PIECE)) pieces.push(unquote(piece[0]));
      if (pieces.length === 0) return undefined;
      commands.at(-1)?.push(pieces.join(""));
    }
    if (take(GAP)?.[1]) commands.push([]);
  }
  return commands;
}

const READER =
  /^(cat|head|tail|nl|wc|ls|pwd|rg|grep|find|git (status|diff|log|show|ls-files|blame)|sed -n [\d,;p]+)( |$)/;
/** The flags with which one of those would write, run something, or follow links. */
const MORE_THAN_READING = /^--(pre|hostname-bin|out|ext|follow|deref)|^-(exec|ok|delete|fprint|fls|follow|L$)/;

/** The arguments of a line that does nothing but read, or undefined if it might do more. */
export function onlyReads(line: string): string[] | undefined {
  const commands = plainCommands(line);
  const reads = (words: string[]) =>
    READER.test(words.map((word) => word.replaceAll(" ", "_")).join(" ")) &&
    !words.some((word) => MORE_THAN_READING.test(word)) &&
    // After its script, sed would take another, or -i.
    !(words[0] === "sed" && words.slice(3).some((word) => /^[-*]/.test(word)));
  return commands?.every(reads) ? commands.flatMap((words) => words.slice(1)) : undefined;
}
