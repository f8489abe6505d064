import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { execa } from "execa";
import { globbySync } from "globby";
import { expect, test } from "vitest";

test("every name that the built code takes from a bundled library is there", async () => {
  const uses = /(?:import|const) \{([^}]+)\} (?:from |= await import\()"([^"]*vendor\/[^"]+)"/g;
  const wanted = globbySync(["dist/**/*.js", "!dist/{vendor,web}/**"]).flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(uses)].map(([, names, path]) => [
      resolve(dirname(file), path),
      names.match(/\w+(?<! as \w+)(?<!\bas)\b/g),
    ]),
  );
  const script = `for (const [path, names] of ${JSON.stringify(wanted)}) {
    const library = await import(path);
    for (const name of names) if (!(name in library)) console.log(path, name);
  }`;
  expect(wanted.length).toBeGreaterThan(20);
  expect((await execa(process.execPath, ["--input-type=module", "-e", script])).stdout).toBe("");
  expect(readFileSync("dist/vendor/LICENSES.md", "utf8")).toContain("@ai-sdk/anthropic");
});
