import { DAY } from "../../core/clock.ts";
import type { Budget } from "../../core/fields.ts";
import { plural } from "../../core/text.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { Allowance } from "../../store/tables/teams.ts";
import { addBlock } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { type Member, updateMember } from "../teams/members.ts";
import { dayOf, spendSince } from "./ledger.ts";

async function spentToday(context: TeamContext, member: string | null) {
  const query = spendSince(context, dayOf(context.now));
  const sums = await (member ? query.where("member", "=", member) : query).executeTakeFirstOrThrow();
  return {
    turns: sums.turns,
    tokens: sums.input_tokens + sums.output_tokens,
    dollars: sums.dollars,
    unpriced: sums.unpriced_tokens,
  };
}

type Spent = Awaited<ReturnType<typeof spentToday>>;

function overrun(budget: Budget, spent: Spent, allowance: Allowance | undefined): string | undefined {
  for (const unit of ["tokens", "turns", "dollars"] as const) {
    const limit = budget[unit];
    if (limit === undefined || spent[unit] - (allowance?.[unit] ?? 0) < limit) continue;
    const amount = unit === "dollars" ? `$${limit}` : plural(limit, unit.slice(0, -1));
    return `Its budget of ${amount} a day is spent. Approve to allow as much again today.`;
  }
  if (budget.dollars !== undefined && spent.unpriced > 0 && !allowance) {
    return "It has a budget in dollars, but a model's price is unknown, so the budget cannot be kept. Set the price (troupe price) or a budget in tokens, and approve to go on today.";
  }
  return undefined;
}

/** Parks the team or the member until tomorrow if its budget is spent, and says whether it did. */
export async function enforceBudgets(context: TeamContext, member: Member, before: "turn" | "step"): Promise<boolean> {
  const { team, now } = context;
  const payers = [
    { name: null, budget: unpack(team.budget), allowance: team.allowance },
    { name: member.name, budget: member.budget, allowance: member.allowance },
  ];
  for (const payer of payers) {
    if (Object.keys(payer.budget).length === 0) continue;
    const budget = before === "turn" ? payer.budget : { ...payer.budget, turns: undefined };
    const allowance = payer.allowance ? unpack(payer.allowance) : undefined;
    const reason = overrun(
      budget,
      await spentToday(context, payer.name),
      allowance?.day === dayOf(now) ? allowance : undefined,
    );
    if (!reason) continue;
    await addBlock(context, { member: payer.name, cause: "budget", reason, until: (Math.floor(now / DAY) + 1) * DAY });
    return true;
  }
  return false;
}

export async function extendBudget(context: TeamContext, member: string | null): Promise<void> {
  const { tokens, turns, dollars } = await spentToday(context, member);
  const allowance = pack({ day: dayOf(context.now), tokens, turns, dollars });
  if (member) await updateMember(context, member).set({ allowance }).execute();
  else await context.tx.updateTable("teams").set({ allowance }).where("id", "=", context.team.id).execute();
}
