import { groupBy } from "../../core/lists.ts";
import { CODEX_MODEL } from "../../core/models/suggested.ts";
import { someOf } from "../../core/text.ts";
import type { HostContext, TeamContext } from "../kernel/context.ts";
import { activeMembers, type Member } from "../teams/members.ts";

/** The model at whose price a member's tokens are counted. Claude Code and ACP agents give a cost of their own. */
function billedModel({ backend, model }: Pick<Member, "backend" | "model">): string | null {
  if (backend === "codex") return model ? `openai/${model.replace(/^openai\//, "")}` : CODEX_MODEL;
  return backend === "native" ? model : null;
}

/** The model that such a member would be billed for, if that has no known price. */
export async function unpricedModel(
  { tx }: HostContext,
  member: Pick<Member, "backend" | "model">,
): Promise<string | undefined> {
  const model = billedModel(member);
  if (!model || (await tx.selectFrom("prices").select("model").where("model", "=", model).executeTakeFirst()))
    return undefined;
  const { listing } = await import("../../core/models/list-prices.ts");
  return listing(model) ? undefined : model;
}

/** Why a budget in dollars, for a member or with null for the team, cannot be kept as things stand. */
export async function whyDollarsPark(context: TeamContext, payer: string | null): Promise<string[]> {
  const covered = (await activeMembers(context)).filter(({ name }) => payer === null || name === payer);
  const warnings = [];
  for (const [user, ...others] of groupBy(covered, billedModel).values()) {
    const model = user && (await unpricedModel(context, user));
    if (!model) continue;
    const users = [user, ...others];
    const isDefault = users.every((member) => member.model === null);
    warnings.push(
      `${model}${isDefault ? ", Codex's default," : ""} has no known price, so a budget in dollars parks ${someOf(users.map(({ name }) => name))} after one call. Set the price (troupe price ${model} --input DOLLARS --output DOLLARS), or use a budget in tokens instead (--dollars none --tokens COUNT).`,
    );
  }
  return warnings;
}
