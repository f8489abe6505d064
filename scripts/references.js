// The two reference pages and the team file's schema, made from the built product. `npm run docs` writes them, and a test fails when they are stale.

import { writeFileSync } from "node:fs";
import { operations } from "#built/domain/all-operations.js";
import { teamFileJsonSchema } from "#built/domain/workflows/team-file/schema.js";
import { examplesOf } from "#built/surfaces/cli/examples.js";
import { commandsOf } from "#built/surfaces/cli/help.js";
import { commandsFor } from "#built/surfaces/cli/program.js";
import { schemasOf, typeOf } from "./schema-types.js";

const GENERATED = "`npm run docs` makes this page from the code.";

const cell = (text = "") => text.replaceAll("|", "\\|");
const table = (headings, rows) =>
  rows.length > 0 &&
  [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
const blocks = (...parts) => parts.flat().filter(Boolean).join("\n\n");
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** A group's commands, without the `help` that every group has. */
export const ownCommands = (group) => commandsOf(group).filter((command) => command.name() !== "help");

function commandSection(command, path) {
  const takes = command.registeredArguments.map(
    (it) => `${it.required ? "<" : "["}${it.name()}${it.variadic ? "..." : ""}${it.required ? ">" : "]"}`,
  );
  const options = command.options.filter(({ long }) => long !== "--json");
  const examples = examplesOf(path);
  return blocks(
    `${"#".repeat(path.split(" ").length + 1)} \`${["troupe", path, ...takes].join(" ")}\``,
    sentence(command.description()),
    table(
      ["Option", "Meaning"],
      options.map(({ flags, description, defaultValue }) => [
        `\`${flags}\``,
        `${description}${defaultValue ? ` (default ${defaultValue})` : ""}`,
      ]),
    ),
    examples.length > 0 && `\`\`\`sh\n${examples.join("\n")}\n\`\`\``,
    ownCommands(command).map((child) => commandSection(child, `${path} ${child.name()}`)),
  );
}

const cli = blocks(
  "# CLI reference",
  `${GENERATED} Every command that reports something takes \`--json\`. [Exit codes](api.md#cli) are with the API.`,
  'To complete commands, flags and names with Tab, add `eval "$(troupe completion bash)"` to `~/.bashrc`, the same with `zsh` to `~/.zshrc`, or `troupe completion fish | source` to `config.fish`. Names of teams and members are offered while a host is running.',
  ownCommands(await commandsFor({})).map((command) => commandSection(command, command.name())),
);

const reaches = {
  direct: "HTTP and CLI only",
  mcp: "also MCP",
  coordinator: "also MCP and the Coordinator's turns",
  turn: "also MCP and every turn",
};

function operationSection(operation) {
  const { name, description, allow, reach = "mcp", ownerArguments = [] } = operation;
  const { input, output } = schemasOf(operation);
  const about = (key, field) =>
    [
      field.description,
      "default" in field && `Default: \`${JSON.stringify(field.default)}\`.`,
      ownerArguments.includes(key) && "Not offered to models.",
    ]
      .filter(Boolean)
      .join(" ");
  const shown = Object.entries(input.properties).filter(([key]) => key !== "project_id");
  const fieldsOf = (schema) => {
    if (schema.anyOf) return schema.anyOf.map(fieldsOf).join("; or ");
    if (schema.properties?.nextCursor) return `a list of ${fieldsOf(schema.properties.items.items)}`;
    return `\`${Object.keys(schema.properties ?? {}).join(", ") || schema.type}\``;
  };
  return blocks(
    `## \`${name}\``,
    description,
    `For ${allow.join(", ")}; ${reaches[reach]}.${input.properties.project_id ? " Takes `project_id`." : ""} Gives ${fieldsOf(output)}.`,
    table(
      ["Argument", "Type", "Notes"],
      shown.map(([key, field]) => [
        `\`${key}${input.required?.includes(key) ? "" : "?"}\``,
        `\`${typeOf(field)}\``,
        about(key, field),
      ]),
    ),
  );
}

const operationsPage = blocks(
  "# Operation reference",
  `${GENERATED} [The API](api.md) says how to call them, and \`/api/openapi.json\` has their whole schemas. \`?\` marks an optional argument.`,
  operations.map(operationSection),
);

export const references = {
  "docs/reference/cli.md": `${cli}\n`,
  "docs/reference/operations.md": `${operationsPage}\n`,
  "troupe.schema.json": `${JSON.stringify(teamFileJsonSchema(), null, 2)}\n`,
};

if (process.argv[1] === import.meta.filename)
  for (const [path, text] of Object.entries(references)) writeFileSync(path, text);
