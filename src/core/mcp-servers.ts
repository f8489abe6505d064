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

/** The server with its placeholders filled in, and the variables that went into it, whose values must not be shown. */
export function expandServer(server: McpServer, env: Environment, workspace: string | null) {
  const editors: Environment = {
    workspaceFolder: workspace ?? undefined,
    workspaceRoot: workspace ?? undefined,
    userHome: env.HOME,
  };
  const used: Record<string, string> = {};
  function fill(placeholder: string): string {
    const [, name, fallback] = VARIABLE.exec(placeholder) ?? [];
    if (!name) return placeholder;
    const [own, given] = [editors, env].map((source) => (Object.hasOwn(source, name) ? source[name] : undefined));
    if (given && !own && name !== "HOME") used[name] = given;
    const value = own || given || (fallback ?? given);
    if (value === undefined) throw new Refusal("invalid", `${name} is not set in the host's environment`);
    return value;
  }
  const expanded: McpServer = JSON.parse(JSON.stringify(server), (_, value) =>
    typeof value === "string" ? value.replace(PLACEHOLDER, fill) : value,
  );
  return { server: expanded, secrets: used };
}
