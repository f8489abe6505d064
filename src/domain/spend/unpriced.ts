import { groupBy } from "../../core/lists.ts";
import { CODEX_MODEL } from "../../core/models/suggested.ts";
import { someOf } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";
import { activeMembers, type Member } from "../teams/members.ts";

/** The model at whose price a member's tokens are counted. Claude Code and ACP agents give a cost of their own. */
function billedModel({ backend, model }: Member): string | null {
  if (backend === "codex") return model ? `openai/${model.replace(/^openai\//, "")}` : CODEX_MODEL;
  return backend === "native" ? model : null;
}

/** Why a budget in dollars, for a member or with null for the team, cannot be kept as things stand. */
export async function whyDollarsPark(context: TeamContext, payer: string | null): Promise<string[]> {
  const { listing } = await import("../../core/models/list-prices.ts");
  const priced = (await context.tx.selectFrom("prices").select("model").execute()).map(({ model }) => model);
  const covered = (await activeMembers(context)).filter(({ name }) => payer === null || name === payer);
  return [...groupBy(covered, (member) => billedModel(member) ?? "")].flatMap(([model, users]) => {
    if (!model || priced.includes(model) || listing(model)) return [];
    const isDefault = users.every((user) => user.model === null);
    const names = someOf(users.map(({ name }) => name));
    return `${model}${isDefault ? ", Codex's default," : ""} has no known price, so a budget in dollars parks ${names} after one call. Set the price (troupe price ${model} --input DOLLARS --output DOLLARS), or use a budget in tokens instead (--dollars none --tokens COUNT).`;
  });
}
