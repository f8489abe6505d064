import { sql } from "kysely";
import { z } from "zod";
import type { TeamContext } from "../kernel/context.ts";

export const spendView = z.object({
  turns: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  dollars: z.number().nullable().describe("Null if any of the tokens has an unknown price."),
});

const columns = ["input_tokens", "output_tokens", "unpriced_tokens", "dollars"] as const;

/** What the team's turns have cost, summed. The ledger goes by whole days, and this can be narrowed to any turns. */
export const turnSums = ({ tx, team }: TeamContext) =>
  tx
    .selectFrom("turns")
    .select(sql<number>`count(*)`.as("turns"))
    .select(columns.map((column) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`.as(column)))
    .where("team_id", "=", team.id);

export const viewSpend = (sums: Record<"turns" | (typeof columns)[number], number>): z.output<typeof spendView> => ({
  turns: sums.turns,
  inputTokens: sums.input_tokens,
  outputTokens: sums.output_tokens,
  dollars: sums.unpriced_tokens > 0 ? null : sums.dollars,
});
