import { z } from "zod";
import { DAY } from "../../core/clock.ts";
import * as field from "../../core/fields.ts";
import { pack, unpack } from "../../store/columns.ts";
import { clearBlocks } from "../approvals/blocks.ts";
import { owner, ownerAndViewers, teamOperation } from "../kernel/operation.ts";
import { checkRevision, expectedRevision } from "../kernel/revision.ts";
import { activeMember, updateMember } from "../teams/members.ts";
import { type Amounts, dayOf, spendSince } from "./ledger.ts";
import { whyDollarsPark } from "./unpriced.ts";

const usageView = z.object({
  turns: z.number(),
  inputTokens: z.number().describe("Cached tokens included."),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  dollars: z.number().nullable().describe("Null if any of the tokens has an unknown price."),
  pricedDollars: z.number().describe("The cost of those whose price is known."),
  unpricedTokens: z.number(),
});

const viewUsage = (sums: Amounts): z.output<typeof usageView> => ({
  turns: sums.turns,
  inputTokens: sums.input_tokens,
  cachedTokens: sums.cached_tokens,
  outputTokens: sums.output_tokens,
  dollars: sums.unpriced_tokens > 0 ? null : sums.dollars,
  pricedDollars: sums.dollars,
  unpricedTokens: sums.unpriced_tokens,
});

const breakdown = z.array(usageView.extend({ name: z.string() }));
const daily = z.array(usageView.extend({ name: z.string(), day: z.string() }));

export const usageGet = teamOperation({
  name: "usage_get",
  description: "A team's turns, tokens and cost, in all and by member, topic and day (UTC).",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({ days: z.number().int().min(1).max(3660).default(30).describe("1 is today.") }),
  output: z.object({
    since: z.string(),
    total: usageView,
    members: breakdown,
    topics: breakdown,
    days: breakdown,
    membersByDay: daily,
    topicsByDay: daily,
  }),
  async run(context, { days }) {
    const since = dayOf(context.now - (days - 1) * DAY);
    const spend = spendSince(context, since);
    const by = async (column: "member" | "topic" | "day") => {
      const rows = await spend.select(`${column} as name`).groupBy(column).orderBy(column).execute();
      return rows.map((row) => ({ name: row.name, ...viewUsage(row) }));
    };
    const byDay = async (column: "member" | "topic") => {
      const rows = await spend
        .select(["day", `${column} as name`])
        .groupBy(["day", column])
        .orderBy("day")
        .orderBy(column)
        .execute();
      return rows.map((row) => ({ name: row.name, day: row.day, ...viewUsage(row) }));
    };
    const total = viewUsage(await spend.executeTakeFirstOrThrow());
    return {
      since,
      total,
      members: await by("member"),
      topics: await by("topic"),
      days: await by("day"),
      membersByDay: await byDay("member"),
      topicsByDay: await byDay("topic"),
    };
  },
});

export const budgetSet = teamOperation({
  name: "budget_set",
  description: "Limit what a team or one member may spend each day (UTC). Null removes a limit.",
  allow: owner,
  reach: "direct",
  input: z.object({
    member_name: field.reference.optional().describe("Default: the whole team."),
    tokens: field.budget.shape.tokens.nullable(),
    turns: field.budget.shape.turns.nullable(),
    dollars: field.budget.shape.dollars.nullable(),
    expected_revision: expectedRevision.describe("Refuse unless the member, or the team, is still at this revision."),
  }),
  output: z.object({
    member: z.string().nullable(),
    budget: field.budget,
    revision: z.number(),
    warnings: z.array(z.string()),
  }),
  async run(context, input) {
    const { tx, team } = context;
    const payer = input.member_name ? await activeMember(context, input.member_name) : undefined;
    checkRevision(payer ?? team, input.expected_revision);
    const { revision } = payer ?? team;
    const member = payer?.name ?? null;
    const budget = payer?.ownBudget ?? unpack(team.budget);
    for (const unit of ["tokens", "turns", "dollars"] as const) {
      if (input[unit] === null) delete budget[unit];
      else budget[unit] = input[unit] ?? budget[unit];
    }
    const change = { budget: pack(budget), allowance: null, revision: revision + 1 };
    if (member) await updateMember(context, member).set(change).execute();
    else await tx.updateTable("teams").set(change).where("id", "=", team.id).execute();
    await clearBlocks(context, (block) => block.cause === "budget" && block.member === member);
    context.emit(member ? "member.updated" : "team.updated", { member });
    const warnings = budget.dollars === undefined ? [] : await whyDollarsPark(context, member);
    return { member, budget: unpack(change.budget), revision: change.revision, warnings };
  },
});
