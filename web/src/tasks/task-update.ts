import { useState } from "react";
import type { InputOf } from "../../../src/domain/all-operations.ts";
import { call, isFailure } from "../api/client.ts";
import { queries, refresh } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Task } from "../api/types.ts";

export type Step = Omit<InputOf<"task_update">, "project_id" | "task_id" | "expected_revision">;

/** After a lost race: being read again, read, or the reason that it could not be. */
type Conflict = { is: "reloading" } | { is: "reloaded"; current: Task } | { is: "unread"; error: Error };

/** Updates one task from the revision that the user was shown. Each use has its own pending and conflict state. */
export function useTaskUpdate(task_id: string, onReload?: (current: Task) => void) {
  const { project_id } = useTeam();
  const [conflict, setConflict] = useState<Conflict>();

  async function reload(): Promise<void> {
    setConflict({ is: "reloading" });
    try {
      const current = await call("task_get", { project_id, task_id });
      await refresh((name) => name.startsWith("task_"));
      const unread = queries
        .getQueryCache()
        .findAll({ queryKey: ["task_list"], type: "active" })
        .find(({ state }) => state.error);
      if (unread) throw unread.state.error;
      onReload?.(current);
      setConflict({ is: "reloaded", current });
    } catch (error) {
      setConflict({ is: "unread", error: error as Error });
    }
  }

  /** Resolves with the task, or with nothing after a conflict. Any refusal but a conflict is thrown. */
  async function update(revision: number, step: Step): Promise<Task | undefined> {
    setConflict(undefined);
    try {
      return await call("task_update", { project_id, task_id, expected_revision: revision, ...step });
    } catch (error) {
      if (!isFailure(error, "team-task-conflict")) throw error;
      await reload();
      return undefined;
    }
  }

  return { update, conflict, reload };
}
