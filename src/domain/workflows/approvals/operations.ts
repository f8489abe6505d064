import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { quote } from "../../../core/text.ts";
import { approvalStatuses, verdicts } from "../../../core/vocabulary.ts";
import { type Approval, updateApproval } from "../../approvals/inbox.ts";
import type { HostContext, TeamContext } from "../../kernel/context.ts";
import { hostOperation, owner, ownerAndViewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { teamFor } from "../../kernel/team-lookup.ts";
import { answerApproval, prepareVerdict } from "./responses.ts";
import { approvalView, viewApproval } from "./view.ts";

async function approvalById({ tx, team }: HostContext & Partial<TeamContext>, id: string): Promise<Approval> {
  const approval = await tx.selectFrom("approvals").selectAll().where("id", "=", id).executeTakeFirst();
  if (approval && (!team || team.id === approval.team_id)) return approval;
  throw new Refusal("not-found", `No approval ${quote(id)}. See: troupe approvals.`);
}

async function pendingById(context: TeamContext, id: string): Promise<Approval> {
  const approval = await approvalById(context, id);
  if (approval.status !== "pending") throw new Refusal("conflict", `${id} was already ${approval.status}.`);
  return approval;
}

const teamOf = async (context: HostContext, { id }: { id: string }) => (await approvalById(context, id)).team_id;

const show = async (context: TeamContext & { actor: Actor }, id: string) =>
  viewApproval(await approvalById(context, id), context.team.name, context.actor);

export const approvalList = hostOperation({
  name: "approval_list",
  description: "List what is parked for the operator, oldest first, across teams unless project_id is given.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({
    project_id: field.reference.optional(),
    status: z.enum([...approvalStatuses, "all"]).default("pending"),
    latest: z.boolean().optional().describe("Newest first."),
    ...pageInput,
  }),
  output: pageOf(approvalView),
  async run(context, input) {
    const { tx, actor } = context;
    let query = tx
      .selectFrom("approvals")
      .innerJoin("teams", "teams.id", "approvals.team_id")
      .selectAll("approvals")
      .select("teams.name as team");
    query =
      input.project_id || actor.teamId
        ? query.where("team_id", "=", (await teamFor(context, actor, input.project_id)).id)
        : query.where("archived_at", "is", null);
    if (input.status !== "all") query = query.where("status", "=", input.status);
    return mapPage(await readPage(query, "approvals.id", input, input.latest ? "desc" : "asc"), (row) =>
      viewApproval(row, row.team, actor),
    );
  },
});

export const approvalGet = teamOperation({
  name: "approval_get",
  description: "Show one item of the approvals inbox.",
  allow: ownerAndViewers,
  effect: "reads",
  teamOf,
  input: z.object({ id: field.reference }),
  output: approvalView,
  run: (context, { id }) => show(context, id),
});

export const approvalDecide = stepwiseOperation({
  name: "approval_decide",
  description:
    "Approve or reject a parked item: run an action, release a message, extend a budget, start a draft, or try again. A comment is passed on to the team.",
  allow: owner,
  reach: "direct",
  teamOf,
  input: z.object({
    id: field.reference,
    verdict: z.enum(verdicts),
    comment: z.string().max(8000).optional(),
    always: z.boolean().optional().describe("Let this member run exactly this command from now on."),
    patterns: field.commandPatterns.optional().describe('Also let it run all that match these, such as "npm test *".'),
  }),
  output: approvalView,
  async run(steps, input) {
    const decide = await prepareVerdict(steps, await pendingById(steps, input.id), input);
    return steps.change(async (context) => {
      await decide(context, await pendingById(context, input.id));
      return show(context, input.id);
    });
  },
});

export const approvalRevoke = teamOperation({
  name: "approval_revoke",
  description: 'Take back an "always allow", or a grant that has not been used.',
  allow: owner,
  reach: "direct",
  teamOf,
  input: z.object({ id: field.reference }),
  output: approvalView,
  async run(context, { id }) {
    if (!(await approvalById(context, id)).uses) throw new Refusal("conflict", `${id} grants nothing now.`);
    await updateApproval(context, id, { uses: null });
    context.emit("approval.updated", { id });
    return show(context, id);
  },
});

export const questionAnswer = teamOperation({
  name: "question_answer",
  description: "Answer an escalation or a stalled item. The text is posted as the operator's decision.",
  allow: owner,
  teamOf,
  input: z.object({ id: field.reference, text: field.text }),
  output: approvalView,
  async run(context, { id, text }) {
    await answerApproval(context, await pendingById(context, id), text);
    return show(context, id);
  },
});
