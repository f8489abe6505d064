import { clip } from "../../core/text.ts";
import { currentContracts } from "../contracts/contracts.ts";
import type { Scope } from "../kernel/context.ts";
import { openAsks } from "../messaging/asks.ts";
import { deskOf } from "../tasks/graphs/attempts.ts";
import { workBrief } from "../tasks/graphs/briefs.ts";
import { tasksOf, UNFINISHED } from "../tasks/tasks.ts";
import { activeMembers, anyMember } from "../teams/members.ts";
import { asksShownTo } from "./mail-handover.ts";
import type { Opening } from "./turn-start.ts";
import { teammatesOf } from "./turn-start.ts";

/** What a member must not forget, however its conversation is shortened. */
export async function situationOf(scope: Scope, { member: { name }, guest }: Opening) {
  if (guest) return {};
  const owed = await asksShownTo(scope, await anyMember(scope, name));
  const asked = (await openAsks(scope)).filter((ask) => ask.asker === name);
  const contracts = await currentContracts(scope)
    .where("m.hold", "is", null)
    .orderBy("c.id", "desc")
    .limit(20)
    .execute();
  const desk = await deskOf(scope, name);
  const tasks = await tasksOf(scope)
    .select(["id", "subject", "status", "revision"])
    .where("status", "in", UNFINISHED)
    .where("owner", "=", name)
    .orderBy("id")
    .limit(20)
    .execute();
  return {
    yourTasks: tasks,
    taskInHand: desk && (desk.attempt.kind === "work" ? await workBrief(scope, desk.node) : desk.attempt.brief),
    teammates: teammatesOf(await activeMembers(scope), name),
    questionsForYou: owed.map(({ id, asker, text }) => ({ id, from: asker, text: clip(text, 2000) })),
    yourUnansweredQuestions: asked.map(({ id, target, topic }) => ({ id, to: target, topic })),
    contracts: contracts.map(({ id, title, version, status }) => ({ id, title, version, status })),
  };
}

export type Situation = Awaited<ReturnType<typeof situationOf>>;
