import { existsSync } from "node:fs";
import { executableOf, isInstalled } from "../../core/executables.ts";
import { codingAgents } from "../../core/vocabulary.ts";
import { addBlock } from "../../domain/approvals/blocks.ts";
import { addToInbox, approvalsOn } from "../../domain/approvals/inbox.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import type { Attempt } from "../../domain/tasks/graphs/attempts.ts";
import { attemptContextOf } from "../../domain/tasks/graphs/attempts.ts";
import { graphNamed } from "../../domain/tasks/graphs/graphs.ts";
import { stepSubject } from "../../domain/tasks/graphs/step-leases.ts";
import type { Member } from "../../domain/teams/members.ts";
import { profileNamed } from "../../domain/teams/profiles.ts";
import type { ReadyWork } from "../../domain/workflows/reconcile-team.ts";
import type { Offer } from "../../store/jobs.ts";
import type { Cluster } from "../../store/postgres/cluster.ts";

// With several hosts, work goes only to one that has its folder and its CLI. A host that lacks either offers the work to
// the next, and the last to decline tells the operator. One that is only full queues a turn and offers it too, and whichever host
// first has room begins it.

async function missingForTurn(context: TeamContext, member: Member): Promise<string | undefined> {
  const folder = (await attemptContextOf(context, member.name))?.folder ?? member.workspace;
  if (folder && member.backend !== "peer" && !existsSync(folder)) return `its workspace ${folder}`;
  const agent = codingAgents.find((name) => name === member.backend);
  if (!agent) return undefined;
  const profile = member.profile ? await profileNamed(context, member.profile) : undefined;
  const executable = executableOf(context.settings, agent, profile?.agent_command);
  return isInstalled(context.settings, executable) ? undefined : `its CLI, ${executable}, installed`;
}

async function missingForStep(context: TeamContext, attempt: Attempt): Promise<string | undefined> {
  const { workspace } = await graphNamed(context, attempt.graph_id);
  const needed = [workspace, attempt.stage === "checking" ? attempt.worktree : null];
  return needed.find((folder): folder is string => folder !== null && !existsSync(folder));
}

/** Returns whether there was a host left to ask. */
async function passOn(
  context: TeamContext,
  cluster: Cluster,
  work: string,
  earlier: Partial<Offer> = {},
): Promise<boolean> {
  const [declinedBy, { isQueued }] = [[...(earlier.declinedBy ?? []), context.hostId ?? ""], earlier];
  const next = await context.tx
    .selectFrom("hosts")
    .select("id")
    .where("id", "not in", declinedBy)
    .orderBy("id")
    .executeTakeFirst();
  if (next)
    await cluster.enqueue(context.tx, {
      task: "offer",
      host: next.id,
      teamId: context.team.id,
      work,
      declinedBy,
      isQueued,
    });
  return next !== undefined;
}

/** The part of the ready work that this host will do. With an offer, only the work that was offered is looked at. */
export async function ownShare(
  context: TeamContext,
  cluster: Cluster,
  readyWork: ReadyWork,
  offer?: Offer,
): Promise<ReadyWork> {
  const share: ReadyWork = { ...readyWork, ready: [], dueSteps: [] };

  for (const member of readyWork.ready.filter(({ name }) => !offer || name === offer.work)) {
    const missing = await missingForTurn(context, member);
    if (!missing) share.ready.push(member);
    else if (!(await passOn(context, cluster, member.name, offer)) && !offer?.isQueued) {
      const reason = `No host that is up has ${missing}. It goes on when one starts that has.`;
      await addBlock(context, { member: member.name, cause: "setup", reason });
    }
  }

  for (const step of readyWork.dueSteps.filter(({ id }) => !offer || id === offer.work)) {
    const missing = await missingForStep(context, step);
    if (!missing) share.dueSteps.push(step);
    else if (!(await passOn(context, cluster, step.id, offer))) {
      const subject = stepSubject(step);
      if (await approvalsOn(context, subject).executeTakeFirst()) continue;
      const summary = `Task ${step.task_id} waits, because no host that is up has ${missing}.`;
      await addToInbox(context, {
        kind: "stalled",
        subject,
        summary,
        detail: { about: "warning", graphId: step.graph_id },
      });
    }
  }
  return share;
}

/** Offers the next host the turns that must wait here for a slot. */
export async function offerOverflow(
  context: TeamContext,
  cluster: Cluster,
  waiting: Member[],
  offer?: Offer,
): Promise<void> {
  for (const { name } of waiting) if (!(await passOn(context, cluster, name, { ...offer, isQueued: true }))) return;
}
