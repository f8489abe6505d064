import { listOf, plural } from "../../core/text.ts";
import { termsOf } from "../knowledge/recall/terms.ts";
import type { CatalogRole } from "../teams/catalog.ts";
import type { Survey } from "./repository-survey.ts";
import { patternsOf } from "./repository-survey.ts";

export interface Nomination {
  role: CatalogRole;
  reason: string | null;
}

/** For a goal or a project that points to too little. */
const GENERALISTS = ["software-engineer", "tester", "code-reviewer", "tech-lead", "technical-writer"];

const SIZE = { least: 2, most: 4 };

function evidenceFor(role: CatalogRole, goalTerms: Set<string>, project: Survey | undefined) {
  const keywords = role.keywords.filter((keyword) => termsOf(keyword).every((term) => goalTerms.has(term)));
  const dependencies = role.dependencies.filter((name) => project?.dependencies.includes(name));
  const patterns = patternsOf(role.files);
  const files = project?.files.filter((path) => patterns.ignores(path)) ?? [];
  const reasons = [
    keywords.length > 0 && `The goal speaks of ${listOf(keywords)}.`,
    dependencies.length > 0 && `The project uses ${listOf(dependencies)}.`,
    files.length > 0 && `It has ${plural(files.length, "file")} such as ${files[0]}.`,
  ];
  const score = 3 * keywords.length + 3 * Math.sqrt(dependencies.length) + Math.min(Math.log2(1 + files.length), 3);
  return { role, score, reason: reasons.filter(Boolean).join(" ") };
}

/** Roles by how much the goal's words and the project's files call for them, with no model. */
export function matchRoles(roles: CatalogRole[], goal: string, project: Survey | undefined): Nomination[] {
  const goalTerms = new Set(termsOf(goal));
  return roles
    .map((role) => evidenceFor(role, goalTerms, project))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

/** Adds to the chosen roles from the matches, then from generalists, until the team has its size. */
export function fillTeam(
  roles: CatalogRole[],
  chosen: Nomination[],
  matches: Nomination[],
  size: number | undefined,
): Nomination[] {
  const generalists = GENERALISTS.flatMap((id) => roles.find((role) => role.id === id) ?? []);
  const spare = [...generalists, ...roles].map((role) => ({ role, reason: "Added to make up the team." }));
  const team = [...chosen];
  const add = (picks: Nomination[], upTo: number) => {
    for (const pick of picks) if (team.length < upTo && !team.some(({ role }) => role === pick.role)) team.push(pick);
  };
  add(matches, size ?? SIZE.most);
  add(spare, size ?? SIZE.least);
  return team;
}
