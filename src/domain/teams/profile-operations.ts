import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { checkSize } from "../../core/limits.ts";
import { mcpServer } from "../../core/mcp-servers.ts";
import { listOf, nameKey } from "../../core/text.ts";
import { flagChange, pack, packChange, unpack } from "../../store/columns.ts";
import type { HostContext } from "../kernel/context.ts";
import { hostOperation, owner, ownerAndViewers } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { checkRevision, expectedRevision, nextRevision } from "../kernel/revision.ts";
import { checkModel } from "./members.ts";
import { profileNamed, profileSettings, profileView, serverName, viewProfile } from "./profiles.ts";

const ownerArguments = [
  "permission",
  "agent_command",
  "allowed_commands",
  "mcp_servers",
  "mcp_changes",
  "own_memory",
  "budget",
];

async function configure(context: HostContext, key: string, input: z.output<typeof profileSettings>) {
  checkSize(context.settings.limits, "charter", "The persona", input.persona ?? "");
  const profile = await context.tx
    .updateTable("profiles")
    .set({
      key,
      persona: input.persona,
      backend: input.backend,
      model: input.model_id,
      agent_command: input.agent_command,
      permission: input.permission,
      allowed_commands: packChange(input.allowed_commands),
      mcp_servers: packChange(input.mcp_servers),
      own_memory: flagChange(input.own_memory),
      budget: packChange(input.budget),
    })
    .where("key", "=", key)
    .returningAll()
    .executeTakeFirstOrThrow();
  checkModel({ backend: profile.backend ?? "native", model: profile.model });
  context.emit("profile.updated", { profile: profile.name });
  return viewProfile(profile);
}

export const profileCreate = hostOperation({
  name: "profile_create",
  description: "Make a profile: a persona, model and limits that members of any team can share.",
  allow: owner,
  ownerArguments,
  input: z.object({ name: field.name, ...profileSettings.shape }),
  output: profileView,
  async run(context, input) {
    const key = nameKey(input.name);
    const blank = { persona: "", allowed_commands: pack<string[]>([]), mcp_servers: pack({}), budget: pack({}) };
    const made = await context.tx
      .insertInto("profiles")
      .values({ key, name: input.name, ...blank })
      .onConflict((conflict) => conflict.doNothing())
      .returning("key")
      .executeTakeFirst();
    if (!made) throw new Refusal("conflict", `There is already a profile ${(await profileNamed(context, key)).name}.`);
    return configure(context, key, input);
  },
});

export const profileUpdate = hostOperation({
  name: "profile_update",
  description: "Change a profile. Its members follow from their next turn. Null clears a setting.",
  allow: owner,
  ownerArguments,
  input: z.object({
    name: field.reference,
    ...profileSettings.shape,
    mcp_changes: z
      .record(serverName, mcpServer.nullable())
      .optional()
      .describe("MCP servers to add or replace, or with null to remove. The others stay."),
    expected_revision: expectedRevision,
  }),
  output: profileView,
  async run(context, input) {
    const { key } = await profileNamed(context, input.name);
    // No team's lock covers a profile. This update takes its row's, so that of two racing writers only one passes.
    const { name, revision, mcp_servers } = await context.tx
      .updateTable("profiles")
      .set({ revision: nextRevision })
      .where("key", "=", key)
      .returning(["name", "revision", "mcp_servers"])
      .executeTakeFirstOrThrow();
    checkRevision({ name, revision: revision - 1 }, input.expected_revision);
    const servers = Object.entries({ ...(input.mcp_servers ?? unpack(mcp_servers)), ...input.mcp_changes });
    const kept = servers.flatMap(([server, settings]) => (settings ? [[server, settings] as const] : []));
    return configure(context, key, { ...input, mcp_servers: Object.fromEntries(kept) });
  },
});

export const profileDelete = hostOperation({
  name: "profile_delete",
  description: "Delete a profile that no active member uses.",
  allow: owner,
  input: z.object({ name: field.reference }),
  output: profileView,
  async run(context, { name }) {
    const profile = await profileNamed(context, name);
    const users = await context.tx
      .selectFrom("members")
      .innerJoin("teams", "teams.id", "members.team_id")
      .select(["teams.name as team", "members.name"])
      .where("profile", "=", profile.key)
      .where("retired_at", "is", null)
      .orderBy("teams.key")
      .orderBy("members.key")
      .limit(20)
      .execute();
    if (users.length > 0) {
      const names = listOf(users.map((user) => `${user.name} in ${user.team}`));
      throw new Refusal("conflict", `${profile.name} is in use by ${names}.`);
    }
    await context.tx.deleteFrom("profiles").where("key", "=", profile.key).execute();
    context.emit("profile.updated", { profile: profile.name });
    return viewProfile(profile);
  },
});

export const profileGet = hostOperation({
  name: "profile_get",
  description: "Show a profile.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({ name: field.reference }),
  output: profileView,
  run: async (context, { name }) => viewProfile(await profileNamed(context, name)),
});

export const profileList = hostOperation({
  name: "profile_list",
  description: "List the profiles.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(profileView),
  run: async ({ tx }, page) => mapPage(await readPage(tx.selectFrom("profiles").selectAll(), "key", page), viewProfile),
});
