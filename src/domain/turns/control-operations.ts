import { z } from "zod";
import { reference } from "../../core/fields.ts";
import { lift, stop } from "../approvals/stops.ts";
import { resetBreaker } from "../bus/guards.ts";
import { owner, teamOperation } from "../operation.ts";
import { activeMember } from "../roster/members.ts";
import type { Scope } from "../scope.ts";
import { endTurn } from "./ending.ts";
import { memberStatuses, memberStatusView } from "./member-status.ts";
import { runningTurns } from "./turns.ts";

/** An operation on one member or, without `member_name`, on the whole team. */
const control = <Name extends string>(
  name: Name,
  description: string,
  act: (scope: Scope, member: string | null) => Promise<void>,
) =>
  teamOperation({
    name,
    description,
    allow: owner,
    input: z.object({ member_name: reference.optional().describe("Default: the whole team.") }),
    output: z.object({ members: z.array(memberStatusView) }),
    async run(scope, { member_name }) {
      const member = member_name ? (await activeMember(scope, member_name)).name : null;
      await act(scope, member);
      return { members: (await memberStatuses(scope)).filter((status) => member === null || status.name === member) };
    },
  });

export const teamPause = control(
  "team_pause",
  "Pause a member or a team. A running turn stops after its current step. Mail waits.",
  (scope, member) => stop(scope, { member, cause: "paused", reason: `The operator paused ${member ?? "the team"}.` }),
);

export const teamResume = control(
  "team_resume",
  "End a pause, and try again whatever was parked after failing. A spent budget stays spent.",
  async (scope, member) => {
    if (member === null) await resetBreaker(scope);
    // A member that was paused by name stays paused until it is resumed by name.
    await lift(
      scope,
      (stop) => stop.cause !== "budget" && (stop.member === member || (!member && stop.cause !== "paused")),
    );
  },
);

export const teamInterrupt = control(
  "team_interrupt",
  "Stop running turns now. The mail that they were handling is not offered again.",
  async (scope, member) => {
    for (const turn of await runningTurns(scope)) {
      if (member !== null && turn.member !== member) continue;
      await endTurn(scope, turn.id, { status: "interrupted", cause: "the operator interrupted it" });
    }
  },
);
