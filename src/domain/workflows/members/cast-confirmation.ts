import { OPERATOR } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import { clip, listOf } from "../../../core/text.ts";
import { pack } from "../../../store/columns.ts";
import type { Cast, Part } from "../../../store/tables/casting.ts";
import type { Proposal } from "../../casting/proposals.ts";
import { checkUniverse, recasting } from "../../casting/proposals.ts";
import { setUniverse } from "../../casting/universe.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { recordMemory } from "../../knowledge/memory/changes.ts";
import { openWorkSession, startWorkSession } from "../../knowledge/work-sessions/work-sessions.ts";
import type { Member } from "../../teams/members.ts";
import { allMembers, isProjectMember } from "../../teams/members.ts";
import { createMember } from "./enrolment.ts";
import { retireMember } from "./retirement.ts";

function checkIntent({ team }: TeamContext, roster: Member[], { intent, parts }: Cast): void {
  if (parts.length === 0) throw new Refusal("invalid", "The proposal has no members left. Add a role first.");
  const present = roster.filter(isProjectMember).map((member) => member.name);
  if (present.length === 0 || intent === "augment" || intent === "recast") return;
  throw new Refusal(
    "conflict",
    `${team.name} already has members: ${listOf(present)}. Give the intent augment to add to them, or recast to replace them.`,
  );
}

/** The first memory of each newcomer, and a work session unless the team has one. */
async function settleIn(context: TeamContext, { id, cast }: Proposal, newcomers: Part[]): Promise<void> {
  const { team } = context;
  const goal = cast.goal && clip(cast.goal, 1000);
  for (const { name, roleTitle } of newcomers) {
    const content = `You first joined ${team.name} as its ${roleTitle}.${goal ? ` The goal then: ${goal}` : ""}`;
    await recordMemory(
      context,
      { name: OPERATOR, provenance: "human" },
      { scope: "agent", agent: name, type: "core_context", importance: "high", content },
    );
  }
  if (!(await openWorkSession(context)))
    await startWorkSession(context, id, { focus_area: goal ?? "Whatever the operator posts." });
}

/** The one step of casting that changes the team. */
export async function confirmCast(context: TeamContext, proposal: Proposal): Promise<void> {
  const { tx, now } = context;
  const { id, cast } = proposal;
  const roster = await allMembers(context);
  checkIntent(context, roster, cast);
  checkUniverse(context, roster, cast);
  const { kept, retired } = recasting(cast.intent === "recast" ? roster : [], cast.parts);
  for (const { name } of retired) await retireMember(context, name);
  const newcomers = cast.parts.filter((_, index) => !kept[index]);
  const { backend, model_id: model, permission } = cast.staffing;
  for (const { name, roleId, roleTitle, charter } of newcomers) {
    await createMember(
      context,
      { name, role_id: roleId, role_title: roleTitle, charter, backend, model, permission },
      "cast",
    );
  }
  await setUniverse(context, cast.universe);
  await settleIn(context, proposal, newcomers);
  const parts = cast.parts.map((part, index) => ({ ...part, name: kept[index]?.name ?? part.name }));
  await tx
    .updateTable("casts")
    .set({ plan: pack<Cast>({ ...cast, parts }), confirmed_at: now })
    .where("id", "=", id)
    .execute();
  context.emit("team.updated", {});
}
