import { z } from "zod";
import { DAY, iso } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { digest, newId } from "../../core/id.ts";
import { pastLimit } from "../../core/limits.ts";
import { nameKey, quote } from "../../core/text.ts";
import { castIntents, castModes } from "../../core/vocabulary.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { Cast, Part } from "../../store/tables/casting.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Catalog } from "../teams/catalog.ts";
import { compileCharter } from "../teams/catalog.ts";
import type { Member } from "../teams/members.ts";
import { allMembers, charterOf, isProjectMember } from "../teams/members.ts";
import { drawNames } from "./cast-names.ts";
import type { Nomination } from "./role-match.ts";
import { poolOf } from "./universe.ts";

export type Proposal = Pick<Row<"casts">, "id" | "expires_at"> & { cast: Cast };

const LIFETIME = DAY;

const rosterHash = (roster: Member[]) =>
  digest(
    JSON.stringify(roster.map(({ key, role_id, role_title, retired_at }) => [key, role_id, role_title, retired_at])),
  );

export const hasRole = (member: Member, role: { id: string; title: string }) =>
  member.role_id ? member.role_id === role.id : nameKey(member.role_title) === nameKey(role.title);

/** What a recast would do: the member who would go on in each part, and the members who have none. */
export function recasting(roster: Member[], parts: Part[]): { kept: (Member | undefined)[]; retired: Member[] } {
  const left = roster.filter(isProjectMember).sort((a, b) => a.created_at - b.created_at);
  const kept = parts.map(({ roleId: id, roleTitle: title }) => {
    const index = left.findIndex((member) => hasRole(member, { id, title }));
    return index < 0 ? undefined : left.splice(index, 1)[0];
  });
  return { kept, retired: left };
}

/** A team has one universe, so another can come only when no member stays. */
export function checkUniverse({ team }: TeamContext, roster: Member[], { universe, intent, parts }: Cast): void {
  if (!team.universe || universe === team.universe) return;
  const staying =
    intent === "augment" || intent === "new"
      ? roster.filter(isProjectMember)
      : recasting(roster, parts).kept.filter(Boolean);
  if (staying.length === 0) return;
  throw new Refusal(
    "conflict",
    `universe: the names in ${team.name} come from ${team.universe}. That can change only in a recast that keeps no member.`,
  );
}

export function partsFor(
  catalog: Catalog,
  { universe, seed }: Pick<Cast, "universe" | "seed">,
  nominations: Nomination[],
  used: string[],
): Part[] {
  const names = drawNames(
    poolOf(catalog, universe) ?? [],
    nominations.map(({ role }) => role.id),
    used,
    seed,
  );
  return nominations.map(({ role, reason }, index) => {
    const name = names[index] as string;
    return {
      name,
      roleId: role.id,
      roleTitle: role.title,
      summary: role.summary,
      justification: reason,
      charter: compileCharter(role, name),
    };
  });
}

export async function saveProposal(context: TeamContext, cast: Cast, id = newId("cast")): Promise<Proposal> {
  const { tx, team, now, settings } = context;
  const roster = await allMembers(context);
  if (cast.parts.length > settings.limits.members) throw pastLimit(settings.limits, "members", "The cast");
  checkUniverse(context, roster, cast);
  await tx
    .deleteFrom("casts")
    .where("team_id", "=", team.id)
    .where("confirmed_at", "is", null)
    .where("expires_at", "<", now - LIFETIME)
    .execute();
  const state = { plan: pack(cast), expires_at: now + LIFETIME };
  await tx
    .insertInto("casts")
    .values({ id, team_id: team.id, roster: rosterHash(roster), ...state })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(state))
    .execute();
  return { id, cast, expires_at: state.expires_at };
}

/** A proposal that can still be amended or confirmed. */
export async function liveProposal(context: TeamContext, id: string): Promise<Proposal> {
  const { tx, team, now } = context;
  const row = await tx
    .selectFrom("casts")
    .selectAll()
    .where("id", "=", id)
    .where("team_id", "=", team.id)
    .executeTakeFirst();
  if (!row) throw new Refusal("not-found", `No proposal ${quote(id)} in ${team.name}. It may have expired.`);
  if (row.confirmed_at !== null) throw new Refusal("conflict", `${id} has already been confirmed.`);
  if (row.expires_at <= now) throw new Refusal("conflict", `${id} has expired. Cast again.`);
  if (row.roster !== rosterHash(await allMembers(context)))
    throw new Refusal("conflict", `The roster has changed since ${id} was proposed. Cast again.`);
  return { ...row, cast: unpack(row.plan) };
}

export const proposalView = z.object({
  proposalId: z.string(),
  confirmed: z.literal(false),
  mode: z.enum(castModes),
  intent: z.enum(castIntents).nullable(),
  universe: z.string(),
  members: z.array(
    z.object({
      name: z.string(),
      roleId: z.string(),
      roleTitle: z.string(),
      summary: z.string(),
      justification: z.string().nullable(),
      charter: z.string(),
      keeps: z.string().nullable().describe("The member who has this role now, and whom a recast would keep."),
    }),
  ),
  needsIntent: z.boolean().describe("The team has members, so confirming needs augment or recast."),
  wouldRetire: z.array(z.string()).describe("In a recast."),
  warnings: z.array(z.string()),
  rationale: z.string().nullable(),
  isFallback: z.boolean().describe("A model was to choose the roles and could not, so they were matched without one."),
  expiresAt: z.string(),
});

export async function viewProposal(
  context: TeamContext,
  { id, cast, expires_at }: Proposal,
): Promise<z.output<typeof proposalView>> {
  const { mode, intent, universe, parts, warnings, rationale } = cast;
  const roster = await allMembers(context);
  const { kept, retired } = recasting(roster, parts);
  const members = [];
  for (const [index, part] of parts.entries()) {
    const keeper = kept[index];
    const staying = keeper &&
      intent === "recast" && {
        name: keeper.name,
        roleTitle: keeper.role_title,
        charter: (await charterOf(context, keeper)).content,
      };
    members.push({ ...part, ...staying, keeps: keeper?.name ?? null });
  }
  const doubled =
    intent === "augment"
      ? kept.flatMap((member) => (member ? `${member.name} is already the team's ${member.role_title}.` : []))
      : [];
  return {
    proposalId: id,
    confirmed: false,
    mode,
    intent,
    universe,
    members,
    needsIntent: roster.some(isProjectMember),
    wouldRetire: retired.map((member) => member.name),
    warnings: [...warnings, ...doubled],
    rationale,
    isFallback: cast.isFallback ?? false,
    expiresAt: iso(expires_at),
  };
}
