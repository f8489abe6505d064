import { z } from "zod";
import { Refusal } from "./errors.ts";
import { line, text } from "./fields.ts";
import type { Environment } from "./home.ts";

// A profile's MCP servers as they are stored. Placeholders stay in them, so that keys need not be in the database.

const PLACEHOLDER = /\$\{\{[^}]*\}\}|\$\{[^}]*\}/g;
const VARIABLE = /^\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}$/;

/** A placeholder that only an editor or a CI service could fill in, such as `${input:token}`. */
function unfillable(value: unknown): string | undefined {
  if (typeof value === "string")
    return value.match(PLACEHOLDER)?.find((it) => /^\$\{(\{|[\w.]+[:.]\w)/.test(it) && !VARIABLE.test(it));
  return Object.values(Object(value)).map(unfillable).find(Boolean);
}

const strings = z.record(z.string(), z.string()).optional();

export const mcpServer = z
  .object({
    command: text.optional(),
    args: z.array(z.string()).optional(),
    env: strings,
    env_file: text.optional(),
    cwd: text.optional().describe("Default: the member's workspace."),
    url: z
      .string()
      .regex(/^(https?:\/\/\S|\$\{)/i, "must start with http:// or https://")
      .optional(),
    headers: strings,
    type: z.string().optional().describe('"sse" for a server that has only the older transport.'),
    disabled: z.boolean().optional(),
    allow: z.array(line).optional().describe("Tools that run without approval."),
  })
  .superRefine((server, context) => {
    if (server.disabled) return;
    const placeholder = unfillable(server);
    const problem =
      (server.command === undefined) === (server.url === undefined)
        ? "needs either a command or a url"
        : placeholder &&
          `${placeholder} cannot be filled in here. Write \${NAME} instead, and set NAME in the host's environment`;
    if (problem) context.addIssue({ code: "custom", message: problem });
  });

export type McpServer = z.output<typeof mcpServer>;

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|PWD?$|AUTH|CREDENTIAL|COOKIE|(^|_)PAT$|DSN/i;

/** Those variables that look secret, by their name or by a password in a URL. Blanking a folder's path would spoil results. */
export const secretsAmong = (variables: Environment) =>
  Object.fromEntries(
    Object.entries(variables).flatMap(([name, value = ""]) =>
      SECRET_NAME.test(name) || /:\/\/[^/\s]+:[^/\s]+@/.test(value) ? [[name, value]] : [],
    ),
  );

/** Fills in a server's placeholders. Also returns the secrets that the server is given, which must not be shown. */
export function expandServer(server: McpServer, env: Environment, workspace: string | null) {
  const editors = {
    workspaceFolder: workspace ?? undefined,
    workspaceRoot: workspace ?? undefined,
    userHome: env.HOME,
  };
  const known = new Map(Object.entries({ ...env, ...editors }));
  const used: Environment = {};
  function fill(placeholder: string): string {
    const [, name, fallback] = VARIABLE.exec(placeholder) ?? [];
    if (!name) return placeholder;
    const given = known.get(name);
    used[name] = given;
    const value = given || (fallback ?? given);
    if (value !== undefined) return value;
    // Some servers, such as mcp-remote, fill in their own arguments from the variables that they are given.
    if (server.env?.[name]?.includes(placeholder) === false) return placeholder;
    throw new Refusal("invalid", `${name} is not set in the host's environment`);
  }
  const expanded: McpServer = JSON.parse(JSON.stringify(server), (_, value) =>
    typeof value === "string" ? value.replace(PLACEHOLDER, fill) : value,
  );
  return { server: expanded, secrets: secretsAmong({ ...expanded.headers, ...expanded.env, ...used }) };
}
