import { z } from "zod";
import { iso } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { reference, text } from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { checkSize } from "../../core/limits.ts";
import type { Row } from "../../store/tables.ts";
import { addBlock, clearBlocks } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import { owner, ownerAndViewers, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { resetBreaker } from "../messaging/exchange-limits.ts";
import { activeMember, anyMember } from "../teams/members.ts";
import { promptsFor } from "./direct-prompts.ts";
import { memberStatuses, memberStatusView } from "./member-status.ts";
import { endTurn } from "./turn-end.ts";
import { runningTurns } from "./turns.ts";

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
    input: z.object({ member_name: reference.optional().describe("Default: the whole team.") }),
    output: z.object({ members: z.array(memberStatusView) }),
    async run(context, { member_name }) {
      const member = member_name ? (await activeMember(context, member_name)).name : null;
      await act(context, member);
      return { members: (await memberStatuses(context)).filter((status) => member === null || status.name === member) };
    },
  });

export const teamPause = control(
  "team_pause",
  "Pause a member or a team. A running turn stops after its current step. Mail waits.",
  (context, member) =>
    addBlock(context, { member, cause: "paused", reason: `The operator paused ${member ?? "the team"}.` }),
);

export const teamResume = control(
  "team_resume",
  "End a pause, and try again whatever was parked after failing. A spent budget stays spent.",
  async (context, member) => {
    if (member === null) await resetBreaker(context);
    // A member that was paused by name stays paused until it is resumed by name.
    await clearBlocks(
      context,
      (block) => block.cause !== "budget" && (block.member === member || (!member && block.cause !== "paused")),
    );
  },
);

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
const viewPrompt = ({ id, text, created_at }: Row<"prompts">) => ({ id, text, createdAt: iso(created_at) });

export const memberPrompt = teamOperation({
  name: "member_prompt",
  description:
    "Speak to one member in its own conversation. This is not team mail: the reply is in the turn's journal.",
  allow: owner,
  input: z.object({ member_name: reference, text }),
  output: promptView,
  async run(context, input) {
    const { name: member, backend } = await activeMember(context, input.member_name);
    if (backend === "external")
      throw new Refusal("invalid", `The host runs no turns for ${member}. Post to it instead.`);
    checkSize(context.settings.limits, "message", "The prompt", input.text);
    const prompt = {
      id: newId("prm"),
      team_id: context.team.id,
      member,
      text: input.text,
      guest: null,
      created_at: context.now,
    };
    await context.tx.insertInto("prompts").values(prompt).execute();
    context.emit("member.updated", { member });
    return viewPrompt(prompt);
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
