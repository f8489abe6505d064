import type { Insertable } from "kysely";
import { Refusal } from "../../../core/errors.ts";
import { checkSize, pastLimit } from "../../../core/limits.ts";
import { nameKey, quote, typed } from "../../../core/text.ts";
import { pack } from "../../../store/columns.ts";
import type { Tables } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { noteHistory } from "../../teams/member-history.ts";
import { allMembers, anyMember, checkModel, isProjectMember, type Member } from "../../teams/members.ts";
import { isReserved, systemAgents } from "../../teams/system-agents.ts";

type NewMember = Pick<
  Insertable<Tables["members"]>,
  | "name"
  | "role_id"
  | "peer"
  | "retired_at"
  | "role_title"
  | "charter"
  | "profile"
  | "backend"
  | "model"
  | "permission"
  | "workspace"
>;

async function insert(context: TeamContext, newMember: NewMember, is_system: 0 | 1): Promise<void> {
  const { tx, team, now } = context;
  await tx
    .insertInto("members")
    .values({
      ...newMember,
      team_id: team.id,
      key: nameKey(newMember.name),
      is_system,
      budget: pack({}),
      created_at: now,
    })
    .execute();
  context.emit("member.added", { member: newMember.name });
}

export async function createMember(
  context: TeamContext,
  newMember: NewMember,
  how: "added" | "cast" | "imported",
): Promise<Member> {
  const { team, settings } = context;
  const key = nameKey(newMember.name);
  if (isReserved(key)) throw new Refusal("invalid", `The name ${quote(newMember.name)} is reserved. Choose another.`);
  checkSize(settings.limits, "charter", "The charter", newMember.charter);

  const roster = await allMembers(context);
  const namesake = roster.find((member) => member.key === key);
  if (namesake?.retired_at === null)
    throw new Refusal("conflict", `${team.name} already has a member ${namesake.name}.`);
  if (namesake) {
    throw new Refusal(
      "conflict",
      `${namesake.name} was removed from ${team.name}, and a name is never used again. To bring that member back: troupe team reinstate ${typed(team.name)} ${typed(namesake.name)}`,
    );
  }

  if (roster.length === 0) {
    for (const agent of systemAgents) await insert(context, { ...agent, permission: "safe" }, 1);
  }
  await insert(context, newMember, 0);
  const member = await anyMember(context, newMember.name);
  checkModel(member);
  if (!newMember.retired_at && roster.filter(isProjectMember).length >= settings.limits.members) {
    throw pastLimit(settings.limits, "members", `Another member of ${team.name}`);
  }
  await noteHistory(context, member.name, how, `Joined as ${member.role_title}.`);
  return member;
}
