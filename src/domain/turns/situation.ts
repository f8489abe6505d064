import { clip } from "../../core/text.ts";
import { currentContracts } from "../contracts/contracts.ts";
import type { TeamContext } from "../kernel/context.ts";
import { openAsks } from "../messaging/asks.ts";
import { attemptContextOf } from "../tasks/graphs/attempts.ts";
import { workBrief } from "../tasks/graphs/briefs.ts";
import { tasksOf, UNFINISHED } from "../tasks/tasks.ts";
import { activeMembers, anyMember } from "../teams/members.ts";
import { asksShownTo } from "./mail-handover.ts";
import type { TurnInput } from "./turn-start.ts";
import { teammatesOf } from "./turn-start.ts";

/** What a member must not forget, however its conversation is shortened. */
export async function situationOf(context: TeamContext, { member: { name }, guest }: TurnInput) {
  if (guest) return {};
  const owed = await asksShownTo(context, await anyMember(context, name));
  const asked = (await openAsks(context)).filter((ask) => ask.asker === name);
  const contracts = await currentContracts(context)
    .where("m.hold", "is", null)
    .orderBy("c.id", "desc")
    .limit(20)
    .execute();
  const attemptContext = await attemptContextOf(context, name);
  const tasks = await tasksOf(context)
    .select(["id", "subject", "status", "revision"])
    .where("status", "in", UNFINISHED)
    .where("owner", "=", name)
    .orderBy("id")
    .limit(20)
    .execute();
  return {
    yourTasks: tasks,
    taskInHand:
      attemptContext &&
      (attemptContext.attempt.kind === "work"
        ? await workBrief(context, attemptContext.node)
        : attemptContext.attempt.brief),
    teammates: teammatesOf(await activeMembers(context), name),
    questionsForYou: owed.map(({ id, asker, text }) => ({ id, from: asker, text: clip(text, 2000) })),
    yourUnansweredQuestions: asked.map(({ id, target, topic }) => ({ id, to: target, topic })),
    contracts: contracts.map(({ id, title, version, status }) => ({ id, title, version, status })),
  };
}

export type Situation = Awaited<ReturnType<typeof situationOf>>;
