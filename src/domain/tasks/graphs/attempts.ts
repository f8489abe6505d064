import { resolve } from "node:path";
import type { Insertable } from "kysely";
import { newId } from "../../../core/id.ts";
import { isWithin } from "../../../core/paths.ts";
import { slugify } from "../../../core/text.ts";
import { oftenEmpty } from "../../../store/census.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { Action } from "../../../store/tables/approvals.ts";
import type { Row, Tables } from "../../../store/tables.ts";
import { closeApproval, updateApproval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Graph, Node } from "./graphs.ts";
import { graphNamed, nodeById } from "./graphs.ts";
import { canFollow, hasEnded } from "./stages.ts";
import { worktreeFor } from "./worktree-names.ts";

export type Attempt = Row<"attempts">;

/** Those that have not ended. An uncertain one has not: it waits for the operator. */
export const liveAttempts = ({ tx, team }: TeamContext) =>
  tx.selectFrom("attempts").selectAll().where("team_id", "=", team.id).where("ended_at", "is", null).orderBy("id");

const working = oftenEmpty((db, teamId: string) =>
  db
    .selectFrom("attempts")
    .selectAll()
    .where("team_id", "=", teamId)
    .where("ended_at", "is", null)
    .where("stage", "=", "working")
    .orderBy("id"),
);

/** A member has at most one, and all of its turns belong to that. */
export const currentAttempts = ({ tx, team }: TeamContext) => working(tx, team.id);

export const currentAttempt = async (context: TeamContext, member: string) =>
  (await currentAttempts(context)).find((attempt) => attempt.member === member);

export const lastWorkOn = ({ tx }: TeamContext, taskId: string) =>
  tx
    .selectFrom("attempts")
    .selectAll()
    .where("task_id", "=", taskId)
    .where("kind", "=", "work")
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();

export async function updateAttempt(
  context: TeamContext,
  { id, stage }: Attempt,
  change: Partial<Attempt>,
): Promise<Attempt> {
  if (change.stage && !canFollow(stage, change.stage))
    throw new Error(`${id} cannot go from ${stage} to ${change.stage}.`);
  const ended_at = change.stage && hasEnded(change.stage) ? context.now : undefined;
  const attempt = await context.tx
    .updateTable("attempts")
    .set({ ended_at, ...change })
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirstOrThrow();
  context.emit("task.updated", { id: attempt.task_id, graphId: attempt.graph_id, stage: change.stage });
  return attempt;
}

async function insertAttempt(
  context: TeamContext,
  attempt: Omit<Insertable<Tables["attempts"]>, "started_at">,
): Promise<Attempt> {
  const fresh = {
    notice_id: null,
    base: null,
    head: null,
    summary: null,
    outcome: null,
    started_at: context.now,
    ended_at: null,
  };
  context.emit("task.updated", { id: attempt.task_id, graphId: attempt.graph_id, stage: attempt.stage });
  return context.tx
    .insertInto("attempts")
    .values({ ...attempt, ...fresh })
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** An attempt in a new worktree. Its conversation is new too, unless it revises its member's own earlier work. */
export async function openAttempt(
  context: TeamContext,
  graph: Graph,
  node: Node,
  member: string,
  brief: string,
): Promise<Attempt> {
  const earlier = await lastWorkOn(context, node.id);
  const [id, number] = [newId("att", earlier?.id), (earlier?.number ?? 0) + 1];
  const revised = node.revises && !earlier ? await lastWorkOn(context, node.revises) : undefined;
  const name = graph.branch && `${graph.branch}--${slugify(node.key, 30)}-${id.slice(-4)}`;
  return insertAttempt(context, {
    id,
    team_id: node.team_id,
    graph_id: graph.id,
    task_id: node.id,
    number,
    kind: "work",
    member,
    brief,
    stage: name ? "preparing" : "waiting",
    conversation: revised?.member === member ? revised.conversation : `${member}/${id}`,
    worktree: name && worktreeFor(context.settings, name),
    branch: node.mutates ? name : null,
    preparation: name ? "cut" : null,
    setbacks: pack({ failures: 0, conflicts: 0 }),
    conflicts: pack([]),
    accepted: 0,
  });
}

/** An attempt that goes on where another left off. */
export const openFollowUp = (
  context: TeamContext,
  earlier: Attempt,
  change: Pick<Attempt, "brief"> & Partial<Attempt>,
) =>
  insertAttempt(context, {
    ...earlier,
    id: newId("att", earlier.id),
    number: earlier.number + 1,
    stage: change.preparation ? "preparing" : "waiting",
    preparation: null,
    accepted: 0,
    ...change,
  });

/** What a follow-up must say first, because its member was never told it. */
export const undeliveredBrief = ({ notice_id, brief }: Attempt) => (notice_id || !brief ? "" : `${brief}\n\n`);

/** A brief that has not been handled must not be offered once its attempt is no longer being worked on. */
export async function withdrawBriefs({ tx, team }: TeamContext, member: string, conversation: string): Promise<void> {
  const unhandled = await tx
    .selectFrom("members as u")
    .innerJoin("deliveries as d", (join) =>
      join.onRef("d.team_id", "=", "u.team_id").onRef("d.member", "=", "u.name").onRef("d.seq", ">", "u.cursor"),
    )
    .innerJoin("messages as m", (join) => join.onRef("m.team_id", "=", "d.team_id").onRef("m.seq", "=", "d.seq"))
    .innerJoin("attempts as a", "a.notice_id", "m.id")
    .select("d.seq")
    .where("u.team_id", "=", team.id)
    .where("u.name", "=", member)
    .where("a.conversation", "=", conversation)
    .where("a.stage", "!=", "working")
    .execute();
  for (const { seq } of unhandled) {
    await tx
      .deleteFrom("deliveries")
      .where("team_id", "=", team.id)
      .where("seq", "=", seq)
      .where("member", "=", member)
      .execute();
  }
}

/** A task is over, so what its members asked to do for it can no longer be approved, and an unused grant lapses. */
export async function withdrawActionsFor(context: TeamContext, node: Node): Promise<void> {
  const { tx, team } = context;
  const attempts = await tx.selectFrom("attempts").select("worktree").where("task_id", "=", node.id).execute();
  if (attempts.length === 0) return;
  const open = tx.selectFrom("approvals").selectAll().where("team_id", "=", team.id).where("kind", "=", "action");
  for (const item of await open.where((eb) => eb("status", "=", "pending").or("uses", "=", "one")).execute()) {
    const { forTask, workspace } = unpack(item.detail) as Action;
    // An item from store format 9 names only its folder.
    const isInWorktree = attempts.some(({ worktree }) => worktree && workspace && isWithin(worktree, workspace));
    if (forTask !== node.id && !isInWorktree) continue;
    if (item.status === "pending") await closeApproval(context, item.id, "withdrawn");
    else await updateApproval(context, item.id, { uses: null });
  }
}

/** The folder that an attempt's member and check work in. */
export const folderFor = ({ prefix, workspace }: Graph, { worktree }: Pick<Attempt, "worktree">) =>
  worktree ? resolve(worktree, prefix) : workspace;

/** Where a member's turn takes place while it has an attempt. */
export async function attemptContextOf(context: TeamContext, member: string) {
  const attempt = await currentAttempt(context, member);
  if (!attempt) return undefined;
  const node = await nodeById(context, attempt.task_id);
  const graph = await graphNamed(context, attempt.graph_id);
  return { attempt, node, graph, folder: folderFor(graph, attempt), mayEdit: attempt.kind === "work" && node.mutates };
}
export type AttemptContext = NonNullable<Awaited<ReturnType<typeof attemptContextOf>>>;
