import type { HostContext, TeamContext } from "../kernel/context.ts";
import { viewTask } from "./task-view.ts";
import { taskById } from "./tasks.ts";

export const viewTaskById = async (context: TeamContext, id: string) => viewTask(context, await taskById(context, id));

export async function teamOfTask({ tx }: HostContext, { task_id: id }: { task_id: string }) {
  return (await tx.selectFrom("tasks").select("team_id").where("id", "=", id).executeTakeFirst())?.team_id;
}
