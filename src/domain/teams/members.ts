import { z } from "zod";
import { parseArguments } from "../../core/arguments.ts";
import { iso, isoOrNull } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { type Budget, backend, budget, model, permission } from "../../core/fields.ts";
import { listOf, nameKey, quote } from "../../core/text.ts";
import type { BackendName, Permission } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import { exactlyOne, prepared } from "../../store/prepared.ts";
import type { Database, Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import { systemAgents } from "./system-agents.ts";

/** A member with the settings that apply to it now: its own, else its profile's, else the team's. */
export interface Member extends Omit<Row<"members">, "backend" | "permission" | "budget" | "charter"> {
  backend: BackendName;
  permission: Permission;
  budget: Budget;
  ownBudget: Budget;
  profileName: string | null;
  /** What is set on the member itself. */
  own: Pick<Row<"members">, "backend" | "model" | "permission">;
}

const membersOf = (db: Database, teamId: string) =>
  db
    .selectFrom("members as m")
    .leftJoin("profiles as p", "p.key", "m.profile")
    .select([
      "m.team_id",
      "m.key",
      "m.name",
      "m.role_id",
      "m.peer",
      "m.role_title",
      "m.is_system",
      "m.profile",
      "m.workspace",
    ])
    .select(["m.backend", "m.model", "m.permission", "m.budget", "m.allowance"])
    .select(["m.cursor", "m.shown", "m.failures", "m.revision", "m.created_at", "m.retired_at"])
    .select(["p.name as profileName", "p.backend as pBackend", "p.model as pModel"])
    .select(["p.permission as pPermission", "p.budget as pBudget"])
    .where("m.team_id", "=", teamId);

export const everyMember = prepared((db, teamId: string) =>
  membersOf(db, teamId).orderBy("m.is_system").orderBy("m.key"),
);
const memberByKey = prepared((db, teamId: string, key: string) => membersOf(db, teamId).where("m.key", "=", key));

async function readMembers({ tx, team, settings }: TeamContext, key?: string): Promise<Member[]> {
  const rows = await (key === undefined ? everyMember(tx, team.id) : memberByKey(tx, team.id, key));
  return rows.map((row) => {
    const backend = row.backend ?? row.pBackend ?? team.backend;
    const inherited = backend === "native" ? (team.model ?? settings.model ?? null) : null;
    return Object.assign(row, {
      own: { backend: row.backend, model: row.model, permission: row.permission },
      backend,
      model: row.model ?? row.pModel ?? inherited,
      permission: row.permission ?? row.pPermission ?? team.permission,
      workspace: row.workspace ?? team.workspace,
      ownBudget: unpack(row.budget),
      budget: { ...(row.pBudget && unpack(row.pBudget)), ...unpack(row.budget) },
    });
  });
}

export const allMembers = (context: TeamContext) => readMembers(context);

export const activeMembers = async (context: TeamContext) =>
  (await readMembers(context)).filter((member) => member.retired_at === null);

export const isProjectMember = (member: Member) => !member.is_system && member.retired_at === null;

export const lacksModel = ({ backend, model }: Member) => backend === "native" && model === null;

/** The host starts no turns for an external member, and none for a native one until it has a model. */
export const isStaffed = (member: Member) => member.backend !== "external" && !lacksModel(member);

export const findMember = async (context: TeamContext, name: string) => (await readMembers(context, nameKey(name)))[0];

async function missing(context: TeamContext, problem: string): Promise<Refusal> {
  const names = (await activeMembers(context)).map((member) => member.name);
  return new Refusal("not-found", `${problem} Members: ${listOf(names)}.`);
}

/** Finds retired members too, for reading their history. */
export async function anyMember(context: TeamContext, name: string): Promise<Member> {
  const member = await findMember(context, name);
  if (!member) throw await missing(context, `No member ${quote(name)} in ${context.team.name}.`);
  return member;
}

export async function activeMember(context: TeamContext, name: string): Promise<Member> {
  const member = await anyMember(context, name);
  if (member.retired_at !== null) throw await missing(context, `${member.name} was removed from ${context.team.name}.`);
  return member;
}

export function checkModel({
  backend,
  model: name,
  peer,
}: Pick<Member, "backend" | "model"> & { peer?: string | null }): void {
  if (backend === "peer" && !peer)
    throw new Refusal("invalid", "peer: is required for the backend peer, which only a member can have.");
  if (backend === "native" && name !== null) parseArguments(z.object({ model_id: model }), { model_id: name });
}

export const updateMember = ({ tx, team }: TeamContext, name: string) =>
  tx.updateTable("members").where("team_id", "=", team.id).where("name", "=", name);

const charterRow = prepared((db, teamId: string, key: string) =>
  db
    .selectFrom("members")
    .leftJoin("profiles", "profiles.key", "members.profile")
    .select(["persona", "charter"])
    .where("team_id", "=", teamId)
    .where("members.key", "=", key),
);

/** The profile's persona, then the member's own charter. */
export async function charterOf({ tx, team }: TeamContext, member: Member): Promise<{ content: string; own: string }> {
  // Nobody can edit a system agent's, so it is this release's and not the one that was stored.
  const builtIn = member.is_system && systemAgents.find(({ name }) => name === member.name)?.charter;
  if (builtIn) return { content: builtIn, own: builtIn };
  const { persona, charter } = await exactlyOne(charterRow(tx, team.id, member.key));
  return {
    content: [persona, charter].filter(Boolean).join("\n\n") || `Your role: ${member.role_title}.`,
    own: charter,
  };
}

/** Its folder in the mirror. No name holds a plus sign, so no two members share one. */
export const folderOf = ({ key, retired_at }: Member) =>
  `.squad/agents/${retired_at === null ? "" : "_alumni/"}${key.replaceAll(" ", "+")}`;

export const memberView = z.object({
  name: z.string(),
  peer: z.string().nullable(),
  roleId: z.string().nullable(),
  roleTitle: z.string(),
  status: z.enum(["active", "retired"]),
  isSystem: z.boolean(),
  backend,
  model: z.string().nullable(),
  permission,
  profile: z.string().nullable(),
  workspace: z.string().nullable(),
  budget: budget.describe("Its own limits, over its profile's."),
  ownBudget: budget,
  own: z
    .object({ backend: backend.nullable(), model: z.string().nullable(), permission: permission.nullable() })
    .describe("What is set on the member itself. Where it is null, the profile's or the team's applies."),
  revision: z.number(),
  charterPath: z.string(),
  createdAt: z.string(),
  retiredAt: z.string().nullable(),
});

export const viewMember = (member: Member): z.output<typeof memberView> => ({
  name: member.name,
  peer: member.peer,
  roleId: member.role_id,
  roleTitle: member.role_title,
  status: member.retired_at === null ? "active" : "retired",
  isSystem: member.is_system === 1,
  backend: member.backend,
  model: member.model,
  permission: member.permission,
  profile: member.profileName,
  workspace: member.workspace,
  budget: member.budget,
  ownBudget: member.ownBudget,
  own: member.own,
  revision: member.revision,
  charterPath: `${folderOf(member)}/charter.md`,
  createdAt: iso(member.created_at),
  retiredAt: isoOrNull(member.retired_at),
});

export const allMemberNames = async (context: TeamContext) => (await allMembers(context)).map(({ name }) => name);
