import { COORDINATOR } from "../../core/actor.ts";
import { batches } from "../../core/lists.ts";
import { quote } from "../../core/text.ts";
import { type Approval, addToInbox } from "../approvals/inbox.ts";
import { contractById, missingVerdicts, verdictSubject } from "../contracts/contracts.ts";
import type { TeamContext } from "../kernel/context.ts";
import { type Ask, askSubject } from "../messaging/asks.ts";
import { wake } from "../messaging/breaker.ts";
import { topicNamed } from "../messaging/topics.ts";
import { nextReminder } from "../messaging/wake-rules.ts";
import { goalSubject, titleOf, unplannedGoals } from "../tasks/goals/goals.ts";
import { currentAttempts } from "../tasks/graphs/attempts.ts";
import type { Task } from "../tasks/tasks.ts";
import { clearReminders, queueHeads, taskById, taskSubject, tasksOf } from "../tasks/tasks.ts";
import { activeMembers, isStaffed, lacksModel, type Member } from "../teams/members.ts";
import { noModel } from "../turns/member-status.ts";

interface OpenItem {
  subject: string;
  member: string;
  topic: string;
  since: number;
  /** Completes "NAME has not …". */
  undone: string;
  how: string;
  goalId?: string;
}

export async function openItems(context: TeamContext, asks: Ask[]): Promise<OpenItem[]> {
  // An ask that has timed out is with the operator already.
  const business: OpenItem[] = asks.flatMap(({ id, asker, target, topic, deadline }) =>
    deadline === null
      ? []
      : {
          subject: askSubject(id),
          member: target,
          topic,
          since: deadline - context.team.ask_timeout,
          undone: `answered question ${id} from ${asker}`,
          how: "Use answer_teammate, even if only to say that you do not know.",
        },
  );
  for (const { member, ...contract } of await missingVerdicts(context)) {
    business.push({
      subject: verdictSubject(contract, member),
      member,
      topic: contract.topic,
      since: contract.created_at,
      undone: `decided contract ${contract.id} version ${contract.version}, ${quote(contract.title)}`,
      how: "Use decide_contract.",
    });
  }
  return [...business, ...(await unfinishedTasks(context)), ...(await goalsToPlan(context))];
}

/** Only goals that are to start by themselves. The operator who asks for a draft is there to read the reply. */
const goalsToPlan = async (context: TeamContext): Promise<OpenItem[]> =>
  (await unplannedGoals(context).where("starts", "=", 1).execute()).map(({ id, text, topic, created_at }) => ({
    subject: goalSubject(id),
    member: COORDINATOR,
    topic,
    since: created_at,
    undone: `planned the goal ${id}, ${quote(titleOf(text))}`,
    how: "Use graph_create, or send the operator an escalation that says what you need.",
    goalId: id,
  }));

/** Each member's attempt and first board task, and the rejected contracts that graphs wait for. */
async function unfinishedTasks(context: TeamContext): Promise<OpenItem[]> {
  const business: OpenItem[] = [];
  const about = ({ id, topic, updated_at: since }: Task) => ({ subject: taskSubject(id), topic, since });
  for (const { member, task_id } of await currentAttempts(context)) {
    const task = await taskById(context, task_id);
    business.push({
      ...about(task),
      member,
      undone: `handed in task ${task.id}, ${quote(task.subject)}`,
      how: "Finish it and call task_submit, or call task_blocked.",
    });
  }
  for (const task of await queueHeads(context)) {
    const contract = task.contract_id ? await contractById(context, task.contract_id) : undefined;
    if (!task.graph_id && task.owner) {
      business.push({
        ...about(task),
        member: task.owner,
        undone: `finished task ${task.id}, ${quote(task.subject)}`,
        how: "Complete or release it with task_update.",
      });
    } else if (contract?.status === "rejected") {
      const { id, sender: proposer, topic, title } = contract;
      const hasLeft = !(await activeMembers(context)).some(({ name }) => name === proposer);
      business.push({
        ...about(task),
        topic,
        member: hasLeft ? COORDINATOR : proposer,
        undone: `revised the rejected contract ${id}, ${quote(title)}, which task ${task.id}, ${quote(task.subject)}, waits for`,
        how: hasLeft
          ? `Its proposer, ${proposer}, has left. Use propose_contract, or ask a member to.`
          : "Use propose_contract.",
      });
    }
  }
  return business;
}

/** Forgets the reminders to revise a rejected contract and withdraws their inbox items, so that reminding can start afresh. */
export async function clearRemindersToRevise(context: TeamContext, contractId: string): Promise<void> {
  const waiting = tasksOf(context).select("id").where("contract_id", "=", contractId).where("queue", "is not", null);
  for (const { id } of await waiting.execute()) await clearReminders(context, id);
}

/** A team can have hundreds of open items, and looks at them all after each change, so their nudges are read together. */
async function nudgesFor({ tx, team }: TeamContext, items: OpenItem[]) {
  const nudges = new Map<string, { at: number; stalled: number }>();
  const query = tx.selectFrom("nudges").selectAll().where("team_id", "=", team.id);
  for (const subjects of batches(
    items.map(({ subject }) => subject),
    500,
  ))
    for (const nudge of await query.where("subject", "in", subjects).execute()) nudges.set(nudge.subject, nudge);
  return nudges;
}

/** Treats the business of a `stalled` item as if its member had just been nudged. */
export const markAsJustNudged = ({ tx, team, now }: TeamContext, { subject }: Approval) =>
  tx
    .updateTable("nudges")
    .set({ at: now, stalled: 0 })
    .where("team_id", "=", team.id)
    .where("subject", "=", subject)
    .execute();

/** What to tell the operator if the business is stuck because its member has no model. No reminder can help with that. */
export function noModelNotice(
  context: TeamContext,
  roster: Member[],
  { member, undone }: OpenItem,
): string | undefined {
  const isStuck = roster.some((it) => it.name === member && lacksModel(it));
  return isStuck ? `${member} has not ${undone}. ${noModel(context)}` : undefined;
}

interface RestingTeam {
  roster: Member[];
  asks: Ask[];
  hasMail: Set<string>;
  isOccupied(member: string): boolean;
}

/** Nudges whoever left business open, once, and then tells the operator. Returns the times to look again. */
export async function remindIdleMembers(
  context: TeamContext,
  { roster, asks, hasMail, isOccupied }: RestingTeam,
): Promise<number[]> {
  const { tx, team, now } = context;
  const items = await openItems(context, asks);
  if (items.length === 0) return [];
  const nudges = await nudgesFor(context, items);
  const times: number[] = [];
  for (const item of items) {
    const { subject, member, topic, since, undone, how, goalId } = item;
    const nudge = nudges.get(subject);
    // The host starts no turn for an unstaffed member, so its mail may stay unread for ever.
    const isUnstaffed = roster.some((it) => it.name === member && !isStaffed(it));
    const patience = isUnstaffed ? (nudge?.at ?? since) + team.ask_timeout : Infinity;
    const step = nextReminder(
      {
        occupied: isOccupied(member),
        hasMailUntil: hasMail.has(member) ? patience : undefined,
        nudged: nudge !== undefined,
        stalled: nudge?.stalled === 1,
      },
      now,
    );
    if (typeof step === "number") times.push(step);
    const isDue = step === "nudge" || step === "stall";
    if (!isDue || (await topicNamed(context, topic)).status === "escalated") continue;

    const reminder = `You have not ${undone}. ${how}`;
    if (step === "nudge") {
      await tx.insertInto("nudges").values({ team_id: team.id, subject, at: now, stalled: 0 }).execute();
      await wake(context, member, "member", { topic, text: reminder });
    } else {
      await tx
        .updateTable("nudges")
        .set({ stalled: 1 })
        .where("team_id", "=", team.id)
        .where("subject", "=", subject)
        .execute();
      const summary = noModelNotice(context, roster, item) ?? `${member} has not ${undone}, even after a reminder.`;
      await addToInbox(context, {
        kind: "stalled",
        subject,
        member,
        topic,
        summary,
        detail: { about: "stall", reminder, goalId },
      });
    }
  }
  return times;
}
