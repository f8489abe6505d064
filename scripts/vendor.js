// Some libraries ship several builds, source maps and whole toolchains, of which Troupe loads a few files. Those libraries are
// dev dependencies, and the build copies what it loads of them into dist/vendor, with their licences.

import { readFileSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { globbySync } from "globby";
import { build } from "vite";

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** The name after `from` or `import(`, as tsc writes them. */
const IMPORT = /(?<=^(?:import|export) [^"\n]*from "|\bimport\(")[^".][^"]*(?=")/gm;

const isOneOf = (packages, name) => Object.keys(packages).some((known) => `${name}/`.startsWith(`${known}/`));

export async function vendorLibraries() {
  const entries = {};
  for (const file of globbySync("dist/**/*.js")) {
    const code = readFileSync(file, "utf8").replace(IMPORT, (name) => {
      if (!isOneOf(devDependencies, name)) return name;
      const entry = name.replace(/^@|\.js$/g, "").replaceAll("/", "-");
      entries[entry] = name;
      return `./${relative(dirname(file), `dist/vendor/${entry}.js`).replaceAll("\\", "/")}`;
    });
    writeFileSync(file, code);
  }
  await build({
    configFile: false,
    logLevel: "warn",
    ssr: { noExternal: true },
    build: {
      ssr: true,
      outDir: "dist/vendor",
      license: { fileName: "LICENSES.md" },
      rolldownOptions: {
        input: entries,
        external: (name) => isOneOf(dependencies, name),
        output: { entryFileNames: "[name].js" },
      },
    },
  });
}
