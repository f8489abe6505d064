import { Refusal } from "../../core/errors.ts";
import { listOf, nameKey } from "../../core/text.ts";
import { unpack } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import { confirmedCasts } from "../teams/cast-history.ts";
import type { Catalog, CatalogRole } from "../teams/catalog.ts";
import { findIn, readCatalog, universeNamed } from "../teams/catalog.ts";
import { activeMembers, allMembers, isProjectMember } from "../teams/members.ts";
import { chooseUniverse, drawNames } from "./cast-names.ts";

/** The universe that was asked for, else the one that the team's members have, else a new one. */
export async function universeFor(
  context: TeamContext,
  catalog: Catalog,
  seed: string,
  wanted?: string,
): Promise<string> {
  const { team } = context;
  const policy = unpack(team.universes);
  if (wanted) {
    if (team.universe && nameKey(wanted) === nameKey(team.universe)) return team.universe;
    const { id } = universeNamed(catalog, wanted);
    if (policy.length > 0 && !policy.includes(id))
      throw new Refusal("invalid", `universe: ${team.name} allows only ${listOf(policy)}.`);
    return id;
  }
  if (team.universe && (await activeMembers(context)).some(isProjectMember)) return team.universe;
  const history = (await confirmedCasts(context)).map(({ plan }) => unpack(plan).universe);
  const chosen = chooseUniverse(catalog.universes, { policy, history, seed });
  if (!chosen)
    throw new Refusal(
      "conflict",
      `None of the universes that ${team.name} allows is in the catalog: ${listOf(policy)}.`,
    );
  return chosen.id;
}

/** An imported team's universe may be one that the catalog has no names for. */
export const poolOf = (catalog: Catalog, universe: string) => findIn(catalog.universes, universe)?.names;

export const setUniverse = ({ tx, team }: TeamContext, universe: string) =>
  tx.updateTable("teams").set({ universe }).where("id", "=", team.id).execute();

export async function nameNewcomer(context: TeamContext, role: CatalogRole | undefined): Promise<string> {
  if (!role) throw new Refusal("invalid", "Give a name, or a role_id to have one chosen.");
  const { team, settings } = context;
  const catalog = readCatalog(settings);
  const universe = team.universe ?? (await universeFor(context, catalog, team.key));
  await setUniverse(context, universe);
  const used = (await allMembers(context)).map((member) => member.name);
  return drawNames(poolOf(catalog, universe) ?? [], [role.id], used, team.key)[0] as string;
}
