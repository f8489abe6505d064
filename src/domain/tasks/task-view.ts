import { z } from "zod";
import { iso, isoOrNull } from "../../core/clock.ts";
import { batches, groupBy } from "../../core/lists.ts";
import { attemptStages, taskStatuses } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { NodeSpec } from "../../store/tables/tasks.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";
import { overlapWarnings } from "./board/write-scopes.ts";
import { memberToMove, readTaskWaits } from "./task-waits.ts";
import type { Task } from "./tasks.ts";
import { isSettled } from "./tasks.ts";

const attemptView = z.object({
  id: z.string(),
  number: z.number(),
  kind: z.enum(["work", "review"]),
  member: z.string(),
  status: z.enum(attemptStages),
  worktree: z.string().nullable().describe("It is removed once its work is merged."),
  branch: z.string().nullable(),
  commit: z.string().nullable(),
  summary: z.string().nullable(),
  outcome: z.string().nullable(),
  startedAt: z.string(),
  endedAt: z.string().nullable(),
});

function viewAttempt(attempt: Row<"attempts">): z.output<typeof attemptView> {
  const { id, number, kind, member, stage: status, worktree, branch, head: commit, summary, outcome } = attempt;
  return {
    id,
    number,
    kind,
    member,
    status,
    worktree,
    branch,
    commit,
    summary,
    outcome,
    startedAt: iso(attempt.started_at),
    endedAt: isoOrNull(attempt.ended_at),
  };
}

const nodeView = z.object({
  key: z.string(),
  reason: z.string().describe("Why it stands where it does."),
  assignee: z.string().nullable(),
  role: z.string().nullable(),
  when: z.object({ task: z.string(), outcome: z.string() }).nullable(),
  mutates: z.boolean(),
  check: z.string().nullable().describe("Its own, if it does not use the team's."),
  unchecked: z.boolean().describe("No command verifies it."),
  reviewer: z.string().nullable(),
  maxAttempts: z.number(),
  revises: z.string().optional().describe("The task whose work the operator asked it to change."),
  contractId: z.string().nullable(),
  contractVersion: z.number().nullable(),
  contractOutdated: z.boolean().describe("The contract was revised after the node was given it."),
  outcome: z.string().nullable(),
  summary: z.string().nullable(),
  mergedCommit: z.string().nullable(),
  attempts: z.array(attemptView),
});

export const taskView = z.object({
  id: z.string(),
  revision: z.number(),
  subject: z.string(),
  description: z.string(),
  status: z.enum(taskStatuses),
  owner: z.string().nullable(),
  creator: z.string(),
  topic: z.string(),
  ready: z.boolean().describe("It is pending, no other task is in its way, and its graph, if it has one, is running."),
  waitingOn: z.string().nullable().describe("What holds its member up, if anything does, and how to go on."),
  blockedBy: z.array(z.string()),
  unfinishedBlockers: z.array(z.string()).describe("Those of `blockedBy` that it still waits for."),
  writeScopes: z.array(z.string()),
  warnings: z.array(z.string()),
  createdAt: z.string(),
  updatedAt: z.string(),
  graphId: z.string().nullable().describe("A graph's nodes have the fields that follow."),
  ...nodeView.partial().shape,
});
type TaskView = z.output<typeof taskView>;

/** The team's check is for changes to its code. A node that makes none is checked only if it says so. */
export const checkFor = ({ team }: TeamContext, { check, mutates }: NodeSpec) =>
  check ?? (mutates ? team.check_command : null);

async function viewBatch(context: TeamContext, tasks: Task[]): Promise<TaskView[]> {
  const { tx } = context;
  const ids = tasks.map(({ id }) => id);
  const edges = groupBy(
    await tx
      .selectFrom("task_edges")
      .innerJoin("tasks", "tasks.id", "blocker_id")
      .select(["task_id", "blocker_id", "status"])
      .where("task_id", "in", ids)
      .orderBy("blocker_id")
      .execute(),
    (edge) => edge.task_id,
  );
  const attempts = groupBy(
    await tx.selectFrom("attempts").selectAll().where("task_id", "in", ids).orderBy("id").execute(),
    (attempt) => attempt.task_id,
  );
  const contracts = await tx
    .selectFrom("contracts")
    .select(["id", "version"])
    .where(
      "id",
      "in",
      tasks.map((task) => task.contract_id ?? ""),
    )
    .execute();

  const graphIds = [...new Set(tasks.flatMap((task) => task.graph_id ?? []))];
  const stoppedGraphs =
    graphIds.length > 0
      ? await tx
          .selectFrom("graphs")
          .select("id")
          .where("id", "in", graphIds)
          .where("status", "!=", "running")
          .execute()
      : [];

  function asNode(task: Task, spec: NodeSpec): z.output<typeof nodeView> {
    const { reason, outcome, summary, contract_id: contractId, contract_version: contractVersion } = task;
    const latest = contracts.find(({ id }) => id === contractId)?.version ?? 0;
    return {
      ...spec,
      key: task.key ?? "",
      reason,
      outcome,
      summary,
      contractId,
      contractVersion,
      mergedCommit: task.merged,
      unchecked: !(task.status === "completed" ? task.checked_by : checkFor(context, spec)),
      contractOutdated: contractVersion !== null && contractVersion < latest,
      attempts: (attempts.get(task.id) ?? []).map(viewAttempt),
    };
  }

  const movers = tasks.map((task) => memberToMove(task, attempts.get(task.id) ?? []));
  const waitOf = movers.some(Boolean) ? await readTaskWaits(context) : undefined;
  const views = [];
  for (const [index, task] of tasks.entries()) {
    const mover = movers[index];
    const waitingOn = (mover && waitOf?.(task, mover)) || null;
    const { id, revision, subject, description, status, owner, creator, topic } = task;
    const node = task.spec && asNode(task, unpack(task.spec));
    const outdated = node?.contractOutdated
      ? [`It was given version ${node.contractVersion} of ${node.contractId}, which has been revised.`]
      : [];
    views.push({
      id,
      revision,
      subject,
      description,
      status,
      owner,
      creator,
      topic,
      ready: status === "pending" && task.waiting === 0 && !stoppedGraphs.some((graph) => graph.id === task.graph_id),
      blockedBy: (edges.get(id) ?? []).map((edge) => edge.blocker_id),
      unfinishedBlockers: (edges.get(id) ?? []).filter((edge) => !isSettled(edge)).map((edge) => edge.blocker_id),
      writeScopes: unpack(task.write_scopes),
      warnings: [...(await overlapWarnings(context, task)), ...outdated],
      createdAt: iso(task.created_at),
      updatedAt: iso(task.updated_at),
      graphId: task.graph_id,
      waitingOn,
      ...(node && { ...node, reason: waitingOn ?? node.reason }),
    });
  }
  return views;
}

export async function viewTasks(context: TeamContext, tasks: Task[]): Promise<TaskView[]> {
  const views = [];
  for (const some of batches(tasks, 500)) views.push(...(await viewBatch(context, some)));
  return views;
}

export const viewTask = async (context: TeamContext, task: Task) => (await viewBatch(context, [task]))[0] as TaskView;
