import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { backend, budget, permission } from "../../core/fields.ts";
import { mcpServer } from "../../core/mcp-servers.ts";
import { listOf, nameKey, quote } from "../../core/text.ts";
import { unpack } from "../../store/columns.ts";
import type { Row } from "../../store/tables.ts";
import type { HostContext } from "../kernel/context.ts";

export type Profile = Row<"profiles">;

export async function profileNamed({ tx }: HostContext, name: string): Promise<Profile> {
  const profile = await tx.selectFrom("profiles").selectAll().where("key", "=", nameKey(name)).executeTakeFirst();
  if (profile) return profile;
  const known = await tx.selectFrom("profiles").select("name").orderBy("key").limit(50).execute();
  throw new Refusal("not-found", `No profile ${quote(name)}. Profiles: ${listOf(known.map((row) => row.name))}.`);
}

export const profileView = z.object({
  name: z.string(),
  persona: z.string(),
  backend: backend.nullable(),
  model: z.string().nullable(),
  permission: permission.nullable(),
  agentCommand: z.string().nullable(),
  ownMemory: z.boolean(),
  allowedCommands: z.array(z.string()),
  mcpServers: z.array(z.string()).describe("Names only: a server's arguments, URL and headers may hold secrets."),
  budget,
  revision: z.number(),
});

export const viewProfile = (profile: Profile): z.output<typeof profileView> => ({
  name: profile.name,
  persona: profile.persona,
  backend: profile.backend,
  model: profile.model,
  permission: profile.permission,
  agentCommand: profile.agent_command,
  ownMemory: profile.own_memory === 1,
  allowedCommands: unpack(profile.allowed_commands),
  mcpServers: Object.keys(unpack(profile.mcp_servers)),
  budget: unpack(profile.budget),
  revision: profile.revision,
});

export const serverName = field.text.refine((name) => !/\p{Cc}/u.test(name), "must be one line");

export const profileSettings = z.object({
  persona: z.string().optional(),
  backend: field.backend.nullish(),
  model_id: field.anyModel.nullish(),
  agent_command: field.text.nullish().describe("What starts an `acp` member. Default: TROUPE_ACP_COMMAND."),
  permission: field.permission.nullish(),
  allowed_commands: field.commandPatterns.optional().describe('Commands that need no approval, such as "npm test *".'),
  mcp_servers: z.record(serverName, mcpServer).optional(),
  own_memory: z.boolean().optional().describe("Its members share their private notes, across teams."),
  budget: field.budget.optional().describe("For each member with this profile, each day."),
});
