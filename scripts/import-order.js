// Fails if a source file imports from a folder that is not below its own. Type imports count too.

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { globbySync } from "globby";

/** For each parent, its folders from the top down. Those in one row may not import each other. Loose files come above all. */
const ORDER = {
  src: [["surfaces"], ["runtime"], ["domain"], ["workspace", "store"], ["core"]],
  "src/domain": [
    ["workflows"],
    ["casting", "schedules", "peers", "squad", "channels", "forges"],
    ["turns"],
    ["tasks"],
    ["contracts"],
    ["knowledge", "skills"],
    ["messaging", "spend"],
    ["approvals"],
    ["teams", "access"],
    ["kernel"],
  ],
};

const LOOSE = "its loose files";

function folderIn(parent, file) {
  const [first, ...rest] = file.slice(parent.length + 1).split("/");
  return rest.length > 0 ? first : LOOSE;
}

function problemWith(file, target) {
  for (const [parent, folders] of Object.entries(ORDER)) {
    if (![file, target].every((path) => path.startsWith(`${parent}/`))) continue;
    const rows = [[LOOSE], ...folders];
    const [from, to] = [file, target].map((path) => folderIn(parent, path));
    const [fromRow, toRow] = [from, to].map((folder) => rows.findIndex((row) => row.includes(folder)));
    if (fromRow < 0 || toRow < 0) return `${parent}/${fromRow < 0 ? from : to} has no place in scripts/import-order.js`;
    if (from !== to && toRow <= fromRow) return `in ${parent}, ${from} may not import ${to}`;
  }
  return undefined;
}

for (const file of globbySync("src/**/*.ts").sort()) {
  for (const [, path] of readFileSync(file, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]+)"/g)) {
    const problem = problemWith(file, posix.join(posix.dirname(file), path));
    if (!problem) continue;
    console.error(`${file} imports ${path}: ${problem}.`);
    process.exitCode = 1;
  }
}
