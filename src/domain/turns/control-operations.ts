import { z } from "zod";
import { iso } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { reference, text } from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { checkSize } from "../../core/limits.ts";
import type { Row } from "../../store/tables.ts";
import { addBlock, blockInWords, blocksFor, blocksOf, clearBlocks, offerBlock } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { idempotencyKey, onceForKey } from "../kernel/idempotency.ts";
import { owner, ownerAndViewers, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { resetBreaker, restartBreakerCount } from "../messaging/breaker.ts";
import { activeMember, anyMember } from "../teams/members.ts";
import { promptsFor } from "./direct-prompts.ts";
import { memberStatuses, memberStatusView } from "./member-status.ts";
import { endTurn } from "./turn-end.ts";
import { runningTurns } from "./turns.ts";

const whom = z.object({ member_name: reference.optional().describe("Default: the whole team.") });

const memberOrTeam = async (context: TeamContext, name: string | undefined) =>
  name ? (await activeMember(context, name)).name : null;

const statusesOf = async (context: TeamContext, member: string | null) =>
  (await memberStatuses(context)).filter((status) => member === null || status.name === member);

/** An operation on one member or, without `member_name`, on the whole team. */
const control = <Name extends string>(
  name: Name,
  description: string,
  act: (context: TeamContext, member: string | null) => Promise<void>,
) =>
  teamOperation({
    name,
    description,
    allow: owner,
    input: whom,
    output: z.object({ members: z.array(memberStatusView) }),
    async run(context, { member_name }) {
      const member = await memberOrTeam(context, member_name);
      await act(context, member);
      return { members: await statusesOf(context, member) };
    },
  });

export const teamPause = control(
  "team_pause",
  "Pause a member or a team. A running turn stops after its current step. Mail waits.",
  (context, member) =>
    addBlock(context, { member, cause: "paused", reason: `The operator paused ${member ?? "the team"}.` }),
);

export const teamResume = teamOperation({
  name: "team_resume",
  description:
    "End a pause, and try again whatever was parked after failing. For a spent budget, it puts the offer to allow more in the inbox.",
  allow: owner,
  input: whom,
  output: z.object({
    members: z.array(memberStatusView),
    heldBy: z
      .array(z.object({ text: z.string(), approvalId: z.string().nullable().describe("The item that allows more.") }))
      .describe("What still keeps it from working."),
  }),
  async run(context, { member_name }) {
    const member = await memberOrTeam(context, member_name);
    await (member === null ? resetBreaker(context) : restartBreakerCount(context));
    // A member that was paused by name stays paused until it is resumed by name.
    await clearBlocks(
      context,
      (block) => block.cause !== "budget" && (block.member === member || (!member && block.cause !== "paused")),
    );
    const blocks = await blocksOf(context);
    const heldBy = [];
    for (const block of member === null ? blocks : blocksFor(blocks, member)) {
      const offer = block.cause === "budget" ? await offerBlock(context, block) : undefined;
      heldBy.push({ text: offer?.summary ?? blockInWords(context, block), approvalId: offer?.id ?? null });
    }
    return { members: await statusesOf(context, member), heldBy };
  },
});

export const teamInterrupt = control(
  "team_interrupt",
  "Stop running turns now. The mail that they were handling is not offered again.",
  async (context, member) => {
    for (const turn of await runningTurns(context)) {
      if (member !== null && turn.member !== member) continue;
      await endTurn(context, turn.id, { status: "interrupted", cause: "the operator interrupted it" });
    }
  },
);

const promptView = z.object({ id: z.string(), text: z.string(), createdAt: z.string() });
const viewPrompt = ({ id, text, created_at }: Pick<Row<"prompts">, "id" | "text" | "created_at">) => ({
  id,
  text,
  createdAt: iso(created_at),
});

export const memberPrompt = teamOperation({
  name: "member_prompt",
  description:
    "Speak to one member in its own conversation. This is not team mail: the reply is in the turn's journal.",
  allow: owner,
  input: z.object({ member_name: reference, text, idempotency_key: idempotencyKey }),
  output: promptView,
  async run(context, input) {
    const { name: member, backend } = await activeMember(context, input.member_name);
    if (backend === "external")
      throw new Refusal("invalid", `The host runs no turns for ${member}. Post to it instead.`);
    checkSize(context.settings.limits, "message", "The prompt", input.text);
    const receipt = await onceForKey(context, { operation: "member_prompt", input }, async () => {
      const queued = { id: newId("prm"), created_at: context.now };
      const prompt = { ...queued, team_id: context.team.id, member, text: input.text, guest: null };
      await context.tx.insertInto("prompts").values(prompt).execute();
      await resetBreaker(context);
      context.emit("member.updated", { member });
      return queued;
    });
    return viewPrompt({ ...receipt, text: input.text });
  },
});

export const memberPromptList = teamOperation({
  name: "member_prompt_list",
  description: "List the direct prompts that a member has not handled yet.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({ member_name: reference, ...pageInput }),
  output: pageOf(promptView),
  run: async (context, input) =>
    mapPage(
      await readPage(
        promptsFor(context.tx, context.team.id, (await anyMember(context, input.member_name)).name).where(
          "guest",
          "is",
          null,
        ),
        "id",
        input,
      ),
      viewPrompt,
    ),
});
