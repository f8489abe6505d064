import { z } from "zod";
import { iso, isoOrNull } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { backend, reference } from "../../core/fields.ts";
import { quote } from "../../core/text.ts";
import { stepKinds, stepOutcomes, stepStatuses, turnStatuses } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { TurnRow } from "../../store/tables.ts";
import { ownerAndViewers, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { withLabels } from "../knowledge/context/labels.ts";
import { explained, receiptView } from "../knowledge/context/receipt.ts";
import { anyMember } from "../teams/members.ts";
import { stepOutcome } from "./step-outcome.ts";

const turnView = z.object({
  id: z.string(),
  member: z.string(),
  backend,
  model: z.string().nullable(),
  topic: z.string(),
  status: z.enum(turnStatuses),
  cause: z.string().nullable(),
  direct: z.boolean().describe("It handled a direct prompt from the operator, and not mail."),
  receipt: z.object({
    mail: z.array(z.string()).describe("The messages that the turn began with."),
    ...receiptView.shape,
  }),
  inputTokens: z.number(),
  outputTokens: z.number(),
  dollars: z.number().nullable().describe("Null if the price is unknown."),
  startedAt: z.string(),
  endedAt: z.string().nullable(),
});

const stepView = z.object({
  id: z.string(),
  kind: z.enum(stepKinds),
  status: z.enum(stepStatuses),
  outcome: z.enum(stepOutcomes).describe("Of a tool call."),
  exitCode: z.number().nullable().describe("Of a command."),
  tool: z.string().nullable(),
  input: z.unknown(),
  text: z.string(),
  at: z.string(),
});

function viewTurn(turn: TurnRow): z.output<typeof turnView> {
  const { id, member, backend, model, topic, status, cause } = turn;
  const { mail, prompt, included = [], omitted = [] } = unpack(turn.receipt);
  const receipt = { mail, included, omitted: omitted.map(explained) };
  return {
    id,
    member,
    backend,
    model,
    topic,
    status,
    cause,
    receipt,
    direct: prompt !== undefined,
    inputTokens: turn.input_tokens,
    outputTokens: turn.output_tokens,
    dollars: turn.unpriced_tokens > 0 ? null : turn.dollars,
    startedAt: iso(turn.started_at),
    endedAt: isoOrNull(turn.ended_at),
  };
}

export const turnList = teamOperation({
  name: "turn_list",
  description: "List a team's turns, newest first.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({ member_name: reference.optional(), ...pageInput }),
  output: pageOf(turnView),
  async run(context, input) {
    let query = context.tx.selectFrom("turns").selectAll().where("team_id", "=", context.team.id);
    if (input.member_name) query = query.where("member", "=", (await anyMember(context, input.member_name)).name);
    return mapPage(await readPage(query, "id", input, "desc"), viewTurn);
  },
});

export const turnGet = teamOperation({
  name: "turn_get",
  description: "Read a turn's journal: what it was told, what it said, and each tool call with its result.",
  allow: ownerAndViewers,
  // A journal quotes what its member sent, held messages included.
  reach: "direct",
  effect: "reads",
  input: z.object({ turn_id: reference }),
  output: turnView.extend({ steps: z.array(stepView) }),
  async run(context, { turn_id }) {
    const { tx, team } = context;
    const turn = await tx
      .selectFrom("turns")
      .selectAll()
      .where("id", "=", turn_id)
      .where("team_id", "=", team.id)
      .executeTakeFirst();
    if (!turn) throw new Refusal("not-found", `No turn ${quote(turn_id)} in ${team.name}.`);
    const steps = await tx.selectFrom("steps").selectAll().where("turn_id", "=", turn.id).orderBy("id").execute();
    const { receipt, ...view } = viewTurn(turn);
    return {
      ...view,
      receipt: {
        ...receipt,
        included: await withLabels(context, receipt.included),
        omitted: await withLabels(context, receipt.omitted),
      },
      steps: steps.map(({ turn_id: _, gate, input, at, ...step }) => ({
        ...step,
        ...stepOutcome({ ...step, gate }),
        input: input && unpack(input),
        at: iso(at),
      })),
    };
  },
});
