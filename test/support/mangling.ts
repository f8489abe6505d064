import fc from "fast-check";

/** None of these is a URL or an absolute path, so none can send an operation outside the test's own folders. */
const ODD = [
  ...["", " ", "\n", "\r", "\t", "\0", "\ufeff", "\ud800", "\udc00x", "\u202e", "\u2028", "é", "İ", "🎭", "\u001b[2J"],
  ...[
    "'",
    '"',
    "`",
    "%",
    "_",
    "*",
    "?",
    "[",
    "(",
    "{{",
    "a.b",
    "-x",
    "--force",
    "a|b",
    "#",
    "## ",
    "---",
    "```",
    ": ",
    "- ",
    "&a *a",
    "!!binary x",
  ],
  ...[
    "null",
    "NaN",
    "-1",
    "1e999",
    "99999999999999999999",
    "__proto__",
    "constructor",
    "toString",
    "HEAD",
    ".git",
    "' or 1=1 --",
  ],
  ...["0000-00-00", "2031-02-30", "x".repeat(3000), "a ".repeat(2000), "[".repeat(2000), "> ".repeat(500)],
];

export const oddText = fc.array(fc.constantFrom(...ODD), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));

/** A sound file with pieces cut out, repeated or replaced by odd text, and now and then bytes that are no text at all. */
export function mangled(sound) {
  const place = fc.nat(sound.length);
  const edit = fc.tuple(
    place,
    fc.nat(40),
    fc.oneof(
      oddText,
      place.map((start) => sound.slice(start, start + 200)),
    ),
  );
  const text = fc
    .array(edit, { maxLength: 6 })
    .map((edits) =>
      edits.reduce(
        (whole, [at, length, piece]) => whole.slice(0, at) + piece + whole.slice(at + length),
        String(sound),
      ),
    );
  return fc.oneof({ weight: 12, arbitrary: text }, fc.uint8Array({ maxLength: 200 }));
}
