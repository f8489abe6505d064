import type { TaskAction, TaskStatus } from "../../../core/vocabulary.ts";
import type { Task } from "../tasks.ts";

// Who may do what to a task, and what it then becomes, free of the database.

type TaskState = Pick<Task, "status" | "owner" | "creator" | "waiting" | "graph_id">;

export interface TaskActor {
  name: string;
  /** The operator, or the Coordinator in a turn. */
  isLead: boolean;
}

const from: Record<TaskAction, readonly TaskStatus[]> = {
  claim: ["pending"],
  release: ["pending", "in_progress"],
  edit: ["pending", "in_progress", "completed"],
  set_dependencies: ["pending", "in_progress"],
  complete: ["pending", "in_progress"],
  reopen: ["completed"],
  reassign: ["pending", "in_progress"],
  delete: ["pending", "in_progress", "completed"],
};

/** Why the action is refused, as a reason for programs and a sentence that follows the task's id. */
export function whyActionRefused(
  action: TaskAction,
  task: TaskState,
  { name, isLead }: TaskActor,
): [reason: string, words: string] | undefined {
  const { status, owner, creator } = task;
  if (status === "deleted") return ["deleted", "was deleted."];
  if (task.graph_id) {
    const isAmendment = (action === "edit" || action === "reassign") && (status === "pending" || status === "failed");
    if (isAmendment && isLead) return undefined;
    return ["graph-node", "belongs to a graph. The host starts it, and completes it after task_submit and its check."];
  }
  if (action === "claim") {
    if (owner !== null && owner !== name) return ["already-owned", `belongs to ${owner}.`];
  } else if (action === "reassign") {
    if (!isLead) return ["not-permitted", "can be assigned only by the Coordinator or the operator."];
  } else if (!isLead && name !== (owner ?? creator)) {
    return ["not-permitted", `can be changed only by ${owner ?? creator}, the Coordinator or the operator.`];
  }
  if (!from[action].includes(status))
    return ["wrong-status", `is ${status}, and ${action} needs it ${from[action].join(" or ")}.`];
  if ((action === "claim" || action === "complete") && task.waiting > 0)
    return ["blocked", "is blocked by unfinished tasks."];
  return undefined;
}

/** `owner` is the mover for a claim, and the new owner, if any, for a reassignment or a reopening. */
export function outcomeOf(action: TaskAction, owner: string | null): Partial<Pick<Task, "status" | "owner">> {
  const outcomes = {
    claim: { status: "in_progress", owner },
    release: { status: "pending", owner: null },
    edit: {},
    set_dependencies: {},
    complete: { status: "completed" },
    reopen: { status: "pending", owner },
    reassign: { status: "pending", owner },
    delete: { status: "deleted" },
  } as const;
  return outcomes[action];
}
