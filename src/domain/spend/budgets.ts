import { DAY } from "../../core/clock.ts";
import type { Budget } from "../../core/fields.ts";
import { plural } from "../../core/text.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { Allowance } from "../../store/tables/teams.ts";
import type { Block } from "../approvals/blocks.ts";
import { addBlock, clearBlocks } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { anyMember, type Member, updateMember } from "../teams/members.ts";
import { dayOf, spendSince } from "./ledger.ts";

/** Calls from store format 9 may have no model on record. */
async function unpricedModels({ tx, team, now }: TeamContext): Promise<string[]> {
  const calls = tx
    .selectFrom("unpriced_usage")
    .select("model")
    .distinct()
    .where("team_id", "=", team.id)
    .where("at", ">=", now - (now % DAY));
  return (await calls.orderBy("model").execute()).map(({ model }) => model);
}

async function spentToday(context: TeamContext, member: string | null) {
  const query = spendSince(context, dayOf(context.now));
  const sums = await (member ? query.where("member", "=", member) : query).executeTakeFirstOrThrow();
  return {
    turns: sums.turns,
    tokens: sums.input_tokens + sums.output_tokens,
    dollars: sums.dollars,
    unpriced: sums.unpriced_tokens > 0 ? await unpricedModels(context) : undefined,
  };
}

type Spent = Awaited<ReturnType<typeof spentToday>>;

function overrun(budget: Budget, spent: Spent, allowance: Allowance | undefined): string | undefined {
  for (const unit of ["tokens", "turns", "dollars"] as const) {
    const limit = budget[unit];
    if (limit === undefined || spent[unit] - (allowance?.[unit] ?? 0) < limit) continue;
    const amount = unit === "dollars" ? `$${limit}` : plural(limit, unit.slice(0, -1));
    return `Its budget of ${amount} a day is spent.`;
  }
  if (budget.dollars !== undefined && spent.unpriced && !allowance) {
    return `It has a budget in dollars, but a model's price is unknown, so the budget cannot be kept. Set the price (troupe price ${spent.unpriced.join(", ") || "MODEL"}), or a budget in tokens.`;
  }
  return undefined;
}

/** Why the member's own budget, or with null the team's, allows no more. A turn that has begun was counted when it began. */
async function whySpent(
  context: TeamContext,
  member: Member | null,
  before: "turn" | "step",
): Promise<string | undefined> {
  const { team, now } = context;
  const budget = member ? member.budget : unpack(team.budget);
  if (Object.keys(budget).length === 0) return undefined;
  const granted = (member ?? team).allowance;
  const allowance = granted ? unpack(granted) : undefined;
  return overrun(
    before === "turn" ? budget : { ...budget, turns: undefined },
    await spentToday(context, member?.name ?? null),
    allowance?.day === dayOf(now) ? allowance : undefined,
  );
}

/** Parks the team or the member until tomorrow if its budget is spent, and says whether it did. */
export async function enforceBudgets(context: TeamContext, member: Member, before: "turn" | "step"): Promise<boolean> {
  for (const payer of [null, member]) {
    const reason = await whySpent(context, payer, before);
    if (!reason) continue;
    const until = (Math.floor(context.now / DAY) + 1) * DAY;
    await addBlock(context, { member: payer?.name ?? null, cause: "budget", reason, until });
    return true;
  }
  return false;
}

/**
 * Lifts each block whose reason no longer holds, as after a price has been set or a profile's budget raised. If another reason
 * does, the next turn finds it. Returns whether it lifted any.
 */
export async function liftOutdatedBudgetBlocks(context: TeamContext, blocks: Block[]): Promise<boolean> {
  const outdated = new Set<string>();
  for (const { id, member, reason } of blocks.filter(({ cause }) => cause === "budget")) {
    const payer = member === null ? null : await anyMember(context, member);
    const reasons = [await whySpent(context, payer, "turn"), await whySpent(context, payer, "step")];
    if (!reasons.includes(reason)) outdated.add(id);
  }
  if (outdated.size > 0) await clearBlocks(context, ({ id }) => outdated.has(id));
  return outdated.size > 0;
}

export async function extendBudget(context: TeamContext, member: string | null): Promise<void> {
  const { tokens, turns, dollars } = await spentToday(context, member);
  const allowance = pack({ day: dayOf(context.now), tokens, turns, dollars });
  if (member) await updateMember(context, member).set({ allowance }).execute();
  else await context.tx.updateTable("teams").set({ allowance }).where("id", "=", context.team.id).execute();
}
