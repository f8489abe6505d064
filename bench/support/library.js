// A small TypeScript library with real dependencies, which are installed from your npm registry.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { scratchFolder } from "./places.js";

export const [SETUP, CHECK] = ["npm ci", "npm test"];

/** What npm needs to reach the registry from a fresh home folder. */
export const registryVariables = {
  npm_config_registry: (await execa("npm", ["config", "get", "registry"])).stdout,
  ...(process.env.NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS }),
};

/** A route and its test, by their paths. */
export const routeFiles = (name) => ({
  [`src/${name}.ts`]: `import { Hono } from "hono";
import { z } from "zod";

const query = z.object({ count: z.coerce.number().int() });

export const app = new Hono().get("/${name}", (c) => c.json(query.parse(c.req.query())));
`,
  [`src/${name}.test.ts`]: `import { expect, test } from "vitest";
import { app } from "./${name}.js";

test("/${name} gives the count back", async () => {
  expect(await (await app.request("/${name}?count=3")).json()).toEqual({ count: 3 });
});
`,
});

const FILES = {
  ".gitignore": "node_modules/\n",
  "package.json": JSON.stringify({
    name: "routes",
    type: "module",
    scripts: { test: "tsc && vitest run" },
    dependencies: { hono: "4.9.0", zod: "4.1.0" },
    devDependencies: { "@types/node": "20.19.0", typescript: "5.9.2", vite: "6.3.5", vitest: "3.2.4" },
  }),
  "tsconfig.json": JSON.stringify({
    compilerOptions: { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext" },
  }),
  ...routeFiles("health"),
};

/** A new repository with the library and its lock file in one commit. */
export async function libraryRepository() {
  const cwd = scratchFolder();
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  await execa("npm", ["install", "--package-lock-only"], { cwd });
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  for (const args of ["init -b main", "add .", "commit -m Start"])
    await execa("git", [...identity, ...args.split(" ")], { cwd });
  return cwd;
}
