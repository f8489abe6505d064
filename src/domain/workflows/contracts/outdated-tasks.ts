import type { TeamContext } from "../../kernel/context.ts";
import { wake } from "../../messaging/breaker.ts";
import { notify } from "../../messaging/message-log.ts";
import { asNode, recordEvidence } from "../../tasks/graphs/graphs.ts";
import { tasksOf } from "../../tasks/tasks.ts";

/** Marks the nodes that were given an earlier version of a contract. A member that is still at work on one is woken. */
export async function flagNodesBuiltOn(context: TeamContext, contractId: string, version: number): Promise<void> {
  const built = await tasksOf(context)
    .selectAll()
    .where("contract_id", "=", contractId)
    .where("contract_version", "is not", null)
    .orderBy("id")
    .execute();
  for (const node of built.map(asNode)) {
    const text = `Task ${node.id} was given version ${node.contract_version} of contract ${contractId}, which is now at version ${version}.`;
    await recordEvidence(context, [node], { kind: "contract", text });
    context.emit("task.updated", { id: node.id, graphId: node.graph_id });
    const notice = { to: node.owner, topic: node.topic, text };
    await (node.status === "in_progress" && node.owner
      ? wake(context, node.owner, "member", notice)
      : notify(context, notice));
  }
}
