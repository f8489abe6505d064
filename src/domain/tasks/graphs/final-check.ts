import { sql } from "kysely";
import { HOST } from "../../../core/actor.ts";
import { nameKey } from "../../../core/text.ts";
import { pack } from "../../../store/columns.ts";
import type { NodeSpec } from "../../../store/tables/tasks.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { newTask } from "../board/board.ts";
import { UNFINISHED } from "../tasks.ts";
import { openAttempt } from "./attempts.ts";
import { workBrief } from "./briefs.ts";
import type { Graph, Node } from "./graphs.ts";
import { asNode, moveNode, nodesOf } from "./graphs.ts";

// A graph completes only when the team's check has passed on its branch, whatever checks its tasks have of their own.

const FINAL_KEY = "team-check";

/** Whether no other node may yet change files. The team's check then runs with this one's merge. */
export async function isLastChange(context: TeamContext, node: Node): Promise<boolean> {
  const another = await nodesOf(context, node.graph_id)
    .select("id")
    .where("status", "in", [...UNFINISHED, "failed"])
    .where("id", "!=", node.id)
    .where(sql<string>`spec`, "like", '%"mutates":true%')
    .limit(1)
    .executeTakeFirst();
  return another === undefined;
}

async function freeKey(context: TeamContext, graph: Graph): Promise<string> {
  const taken = new Set(
    (await nodesOf(context, graph.id).select("key").execute()).map(({ key }) => nameKey(key ?? "")),
  );
  let key = FINAL_KEY;
  for (let number = 2; taken.has(key); number++) key = `${FINAL_KEY}-${number}`;
  return key;
}

/**
 * If the last task was skipped, or the team's check has changed, no merge has run it. Then the host adds a node for it, which
 * goes to the author of the last merge only if the check fails. Returns whether it has added one.
 */
export async function addFinalCheck(context: TeamContext, graph: Graph): Promise<boolean> {
  const check = context.team.check_command;
  if (!graph.branch || !check || graph.checked_by === check) return false;
  const merges = nodesOf(context, graph.id).selectAll().where("merged", "is not", null);
  const last = await merges.orderBy("updated_at", "desc").orderBy("id", "desc").limit(1).executeTakeFirst();
  if (!last?.owner) return false;

  const { owner, reviewer, maxAttempts } = asNode(last);
  const spec: NodeSpec = { assignee: null, role: null, when: null, mutates: true, check: null, reviewer, maxAttempts };
  const task = {
    ...newTask(context, {
      subject: "Make the team's check pass on the graph's branch",
      description: "The graph's tasks have been merged. Together they must pass the team's check.",
      owner,
      creator: HOST,
      topic: graph.name,
      write_scopes: pack([]),
    }),
    graph_id: graph.id,
    key: await freeKey(context, graph),
    spec: pack({ ...spec, maxAttempts: maxAttempts + 1 }),
  };
  await context.tx.insertInto("tasks").values(task).execute();
  const text = "The team's check has not run on the graph's branch as it is now, so the host runs it.";
  const node = await moveNode(context, asNode(task), { status: "in_progress" }, { kind: "start", text });
  await openAttempt(context, graph, node, last.owner, await workBrief(context, node));
  return true;
}
