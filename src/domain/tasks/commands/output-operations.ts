import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { quote } from "../../../core/text.ts";
import type { HostContext } from "../../kernel/context.ts";
import { everyone, type StepwiseContext, stepwiseOperation } from "../../kernel/operation.ts";

const PAGE_CHARACTERS = 30_000;
/** A longer line is shown as several, so that a page can hold any line and nothing is out of reach. */
const LINE = /[^\n]{1,2000}\n?|\n/gu;

/** A member's commands belong to its journal, which only it and the owner may read. Checks are there for the whole team. */
async function outputFor({ tx, team, actor }: StepwiseContext, id: string) {
  const output = await tx
    .selectFrom("outputs")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("id", "=", id)
    .executeTakeFirst();
  const mayRead =
    actor.role === "owner" || [null, actor.role === "member" && actor.name].includes(output?.member ?? null);
  if (output && mayRead) return output;
  throw new Refusal("not-found", `No output ${quote(id)} that you may read. Old ones go after TROUPE_RETENTION.`);
}

export const outputRead = stepwiseOperation({
  name: "output_read",
  description: "Read or search a command's whole output, of which you were shown an excerpt.",
  allow: everyone,
  reach: "turn",
  effect: "reads",
  teamOf: async ({ tx }: HostContext, { output_id: id }) =>
    (await tx.selectFrom("outputs").select("team_id").where("id", "=", id).executeTakeFirst())?.team_id,
  input: z.object({
    output_id: field.reference,
    pattern: z.string().max(1000).optional().describe("Only the lines that match (RE2), with their numbers."),
    from_line: field.count.optional(),
    lines: field.count.optional(),
  }),
  output: z.object({
    id: z.string(),
    command: z.string(),
    text: z.string(),
    totalLines: z.number(),
    nextLine: z.number().nullable().describe("The from_line that goes on, or null at the end."),
  }),
  async run(steps, { output_id, pattern, from_line = 1, lines = Infinity }) {
    const { id, command, text: whole } = await outputFor(steps, output_id);
    const expression = pattern ? (await import("../../../core/linear-regex.ts")).compilePattern(pattern) : undefined;
    const all = whole.match(LINE) ?? [];
    let [text, shown, next] = ["", 0, from_line];
    for (; next <= all.length && shown < lines && text.length < PAGE_CHARACTERS; next++) {
      const line = all[next - 1] ?? "";
      if (next % 256 === 0) await setImmediate(undefined, { signal: steps.signal });
      if (expression && !expression.test(line.trimEnd())) continue;
      text += expression ? `${next}: ${line.trimEnd()}\n` : line;
      shown++;
    }
    return { id, command, text, totalLines: all.length, nextLine: next <= all.length ? next : null };
  },
});
