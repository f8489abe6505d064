import type { HostScope, Scope } from "../kernel/context.ts";
import { viewTask } from "./task-view.ts";
import { taskById } from "./tasks.ts";

export const show = async (scope: Scope, id: string) => viewTask(scope, await taskById(scope, id));

export async function teamOf({ tx }: HostScope, { task_id: id }: { task_id: string }) {
  return (await tx.selectFrom("tasks").select("team_id").where("id", "=", id).executeTakeFirst())?.team_id;
}
