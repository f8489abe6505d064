import { existsSync } from "node:fs";
import { executableOf, isInstalled } from "../../core/executables.ts";
import { codingAgents } from "../../core/vocabulary.ts";
import { stop } from "../../domain/approvals/blocks.ts";
import { approvalsOn, park } from "../../domain/approvals/inbox.ts";
import type { Scope } from "../../domain/kernel/context.ts";
import type { Attempt } from "../../domain/tasks/graphs/attempts.ts";
import { deskOf } from "../../domain/tasks/graphs/attempts.ts";
import { graphNamed } from "../../domain/tasks/graphs/graphs.ts";
import { choreSubject } from "../../domain/tasks/graphs/step-leases.ts";
import type { Member } from "../../domain/teams/members.ts";
import { profileNamed } from "../../domain/teams/profiles.ts";
import type { Agenda } from "../../domain/workflows/reconcile-team.ts";
import type { Offer } from "../../store/jobs.ts";
import type { Cluster } from "../../store/postgres/cluster.ts";

// With several hosts, work goes only to one that has its folder and its CLI. A host that lacks either offers the work to
// the next, and the last to decline tells the operator.

async function missingForTurn(scope: Scope, member: Member): Promise<string | undefined> {
  const folder = (await deskOf(scope, member.name))?.folder ?? member.workspace;
  if (folder && member.backend !== "peer" && !existsSync(folder)) return `its workspace ${folder}`;
  const agent = codingAgents.find((name) => name === member.backend);
  if (!agent) return undefined;
  const profile = member.profile ? await profileNamed(scope, member.profile) : undefined;
  const executable = executableOf(scope.settings, agent, profile?.agent_command);
  return isInstalled(scope.settings, executable) ? undefined : `its CLI, ${executable}, installed`;
}

async function missingForChore(scope: Scope, attempt: Attempt): Promise<string | undefined> {
  const { workspace } = await graphNamed(scope, attempt.graph_id);
  const needed = [workspace, attempt.stage === "checking" ? attempt.worktree : null];
  return needed.find((folder): folder is string => folder !== null && !existsSync(folder));
}

/** Returns whether there was a host left to ask. */
async function passOn(scope: Scope, cluster: Cluster, work: string, earlier: string[]): Promise<boolean> {
  const declinedBy = [...earlier, scope.hostId ?? ""];
  const next = await scope.tx
    .selectFrom("hosts")
    .select("id")
    .where("id", "not in", declinedBy)
    .orderBy("id")
    .executeTakeFirst();
  if (next) await cluster.enqueue(scope.tx, { task: "offer", host: next.id, teamId: scope.team.id, work, declinedBy });
  return next !== undefined;
}

/** The part of an agenda that this host will do. With an offer, only the work that was offered is looked at. */
export async function ownShare(scope: Scope, cluster: Cluster, agenda: Agenda, offer?: Offer): Promise<Agenda> {
  const declinedBy = offer?.declinedBy ?? [];
  const share: Agenda = { ...agenda, ready: [], chores: [] };

  for (const member of agenda.ready.filter(({ name }) => !offer || name === offer.work)) {
    const missing = await missingForTurn(scope, member);
    if (!missing) share.ready.push(member);
    else if (!(await passOn(scope, cluster, member.name, declinedBy))) {
      const reason = `No host that is up has ${missing}. It goes on when one starts that has.`;
      await stop(scope, { member: member.name, cause: "setup", reason });
    }
  }

  for (const chore of agenda.chores.filter(({ id }) => !offer || id === offer.work)) {
    const missing = await missingForChore(scope, chore);
    if (!missing) share.chores.push(chore);
    else if (!(await passOn(scope, cluster, chore.id, declinedBy))) {
      const subject = choreSubject(chore);
      if (await approvalsOn(scope, subject).executeTakeFirst()) continue;
      const summary = `Task ${chore.task_id} waits, because no host that is up has ${missing}.`;
      await park(scope, { kind: "stalled", subject, summary, detail: { about: "warning", graphId: chore.graph_id } });
    }
  }
  return share;
}
