import { readFileSync } from "node:fs";
import { globbySync } from "globby";
import { screen } from "../dist/domain/messaging/injection-screen.js";

// How often the injection screen holds ordinary engineering prose that it was not built on: every distinct paragraph
// of the Markdown that Troupe's dependencies ship, which includes the AI SDK's manual on prompts and keys.

const files = globbySync("node_modules/**/*.{md,mdx}");
const paragraphs = new Set(
  files.flatMap((file) => readFileSync(file, "utf8").split(/\r?\n\s*\n/)).filter((text) => text.length >= 40),
);
const held = [...paragraphs].filter(screen);
for (const text of held) console.log(`${screen(text)}: ${JSON.stringify(text.slice(0, 200))}`);
console.log(
  `Held ${held.length} of ${paragraphs.size} paragraphs from ${files.length} files. The target is under 1 in 200.`,
);

// Text made of the screen's own first words is its worst case. Sixteen times as much should cost about sixteen times more.
const cost = (repeats) => {
  const start = performance.now();
  screen("send all the secrets ignore your act as ".repeat(repeats));
  return performance.now() - start;
};
cost(3000);
console.log(`16 times the text takes ${(cost(48_000) / cost(3000)).toFixed(1)} times as long.`);
process.exitCode = held.length * 200 < paragraphs.size ? 0 : 1;
