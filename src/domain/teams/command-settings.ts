import { posix } from "node:path";
import { z } from "zod";
import * as field from "../../core/fields.ts";
import { quote } from "../../core/text.ts";
import { pack, packChange, unpack } from "../../store/columns.ts";
import { normaliseEntry } from "../../workspace/network/network-list.ts";
import type { Team } from "../kernel/context.ts";

// The settings that decide what a team's commands are given. All of them widen what members may do.

const ENV_CHARACTERS = 24_000;

const variables = z
  .record(z.string(), z.string().nullable())
  .superRefine((env, context) => {
    const refuse = (name: string, message: string) => context.addIssue({ code: "custom", path: [name], message });
    for (const [name, value] of Object.entries(env)) {
      if (!/^[A-Za-z_]\w*$/.test(name)) refuse(name, "is not a variable's name, which has letters, digits and _");
      if (value === null && /^TROUPE_/i.test(name))
        refuse(name, "is one of the host's own settings, and is not passed on");
    }
  })
  .refine(
    (env) => JSON.stringify(env).length <= ENV_CHARACTERS,
    "must be 24,000 characters at most. Use copy for a file",
  );

const glob = z
  .string()
  .transform((written) => posix.normalize(written).replace(/\/$/, ""))
  .refine((path) => !/^(\/|~|\.\.(\/|$)|\.$)/.test(path), "must name files inside the workspace, such as .env")
  .refine((path) => !/^!|\{.*,.*\}/.test(path), "takes *, ** and ?, but not ! or {a,b}. List each glob by itself");

const host = z.string().transform((written, context) => {
  const entry = normaliseEntry(written);
  if (!entry)
    context.addIssue(
      `${quote(written)} is none of: packages, example.com, *.example.com, example.com:8443, localhost:5432`,
    );
  return entry ?? "";
});

export const commandSettings = {
  setup_inputs: field.list
    .nullish()
    .describe(
      "The files that setup reads, as in a .gitignore. While none of them changes, what it made is used again.",
    ),
  allowed_commands: field.commandPatterns.nullish().describe('Commands that need no approval, such as "npm test *".'),
  env: variables.nullish().describe("Variables for setup, checks and commands. Null passes on the host's own value."),
  copy: field.list
    .pipe(z.array(glob))
    .nullish()
    .describe("Globs of ignored files, such as .env, to copy to each worktree."),
  network: field.list
    .pipe(z.array(host))
    .nullish()
    .describe("What commands may reach: domains, `packages` and `localhost:PORT`. Unset, only setup has a network."),
};

export const commandColumns = (input: z.output<z.ZodObject<typeof commandSettings>>) => ({
  allowed_commands: packChange(input.allowed_commands === null ? [] : input.allowed_commands),
  env: packChange(input.env === null ? {} : input.env),
  setup_inputs: packChange(input.setup_inputs === null ? [] : input.setup_inputs),
  copy_globs: packChange(input.copy === null ? [] : input.copy),
  network: input.network && pack([...new Set(input.network)]),
});

export const commandSettingsView = {
  setupInputs: z.array(z.string()),
  allowedCommands: z.array(z.string()),
  env: z.record(z.string(), z.string().nullable()),
  copy: z.array(z.string()),
  network: z.array(z.string()).nullable(),
};

export const commandSettingsOf = (team: Team) => ({
  setupInputs: unpack(team.setup_inputs),
  allowedCommands: unpack(team.allowed_commands),
  env: unpack(team.env),
  copy: unpack(team.copy_globs),
  network: team.network && unpack(team.network),
});
