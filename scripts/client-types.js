import { writeFileSync } from "node:fs";
import { execa } from "execa";
import { schemasOf, typeOf } from "./schema-types.js";

/** The operations' own types reach into Kysely and the drivers. The client gets them spelled out, with nothing to install. */
export async function writeClientTypes() {
  const flags = [
    "--ignoreConfig",
    "--declaration",
    "--emitDeclarationOnly",
    "--noCheck",
    "--noResolve",
    "--rootDir",
    "src",
    "--outDir",
    "dist",
  ];
  await execa(
    "tsc",
    [
      ...flags,
      "--target",
      "es2023",
      "src/client.ts",
      "src/core/errors.ts",
      "src/core/events.ts",
      "src/core/vocabulary.ts",
    ],
    {
      preferLocal: true,
      stdio: "inherit",
    },
  );
  const { operations } = await import("#built/domain/all-operations.js");
  const entries = operations.map((operation) => {
    const { input, output } = schemasOf(operation);
    return `  /** ${operation.description} */\n  ${operation.name}: { input: ${typeOf(input)}; output: ${typeOf(output)} };`;
  });
  writeFileSync(
    "dist/domain/all-operations.d.ts",
    `export interface Operations {
${entries.join("\n")}
}
export type OperationName = keyof Operations;
export type InputOf<Name extends OperationName> = Operations[Name]["input"];
export type OutputOf<Name extends OperationName> = Operations[Name]["output"];
`,
  );
}
