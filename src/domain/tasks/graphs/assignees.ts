import { slugify } from "../../../core/text.ts";
import { termsOf } from "../../knowledge/recall/terms.ts";
import type { CatalogRole } from "../../teams/catalog.ts";
import { findIn } from "../../teams/catalog.ts";
import type { Member } from "../../teams/members.ts";
import { isStaffed } from "../../teams/members.ts";
import type { Node } from "./graphs.ts";

// Which member takes a node, free of the database.

type Need = Pick<Node, "assignee" | "role" | "mutates" | "reviewer">;

const isInRole = ({ role_id, role_title }: Member, role: string) =>
  [role_id ?? "", role_title].some((own) => slugify(own) === slugify(role));

/** The members who could take the node if they were free. */
export function ableMembers(roster: Member[], { assignee, role, mutates, reviewer }: Need): Member[] {
  const canWork = (member: Member) => member.backend === "external" || (member.backend !== "peer" && isStaffed(member));
  if (assignee) return roster.filter((member) => member.name === assignee && canWork(member));
  return roster.filter(
    (member) =>
      !member.is_system &&
      canWork(member) &&
      member.name !== reviewer &&
      (!role || isInRole(member, role)) &&
      (!mutates || member.permission !== "safe" || member.backend === "external"),
  );
}

export function whyNobody({ assignee, role, mutates, reviewer }: Need): string {
  if (assignee) return `${assignee} cannot take it: it has no model, or is on another machine.`;
  const needs = [
    "a model or a coding CLI",
    role && `the role ${role}`,
    mutates && "the permission edits or auto",
  ].filter(Boolean);
  return `No member${reviewer ? " but its reviewer" : ""} can take it. It needs one with ${needs.join(" and ")}.`;
}

/** The member whose name, title and role's keywords the task speaks of most. Ties go to the first. */
export function bestFit(
  members: Member[],
  { subject, description }: Pick<Node, "subject" | "description">,
  roles: () => CatalogRole[],
): Member | undefined {
  if (members.length < 2) return members[0];
  const terms = new Set(termsOf(`${subject} ${description.slice(0, 2000)}`));
  const catalog = roles();
  const fit = ({ name, role_id, role_title }: Member) => {
    const keywords = findIn(catalog, role_id ?? role_title)?.keywords ?? [];
    return new Set(termsOf([name, role_title, ...keywords].join(" ")).filter((term) => terms.has(term))).size;
  };
  return members.map((member) => ({ member, fit: fit(member) })).sort((a, b) => b.fit - a.fit)[0]?.member;
}
