import * as field from "../../../core/fields.ts";
import { batches } from "../../../core/lists.ts";
import { flag, unpack } from "../../../store/columns.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Task } from "../tasks.ts";
import { isUnfinished } from "../tasks.ts";

const ROOT = ".";

/** A scope is a file or a folder. A pattern stands for the folder that holds all its matches. */
function normalScope(written: string): string {
  const parts = written.split(/[\\/]/).filter((part) => part && part !== ROOT);
  const pattern = parts.findIndex((part) => part.includes("*"));
  return (pattern < 0 ? parts : parts.slice(0, pattern)).join("/") || ROOT;
}

export const writeScopes = field.list
  .refine(
    (paths) => !paths.some((path) => /^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(path)),
    "must be paths inside the workspace",
  )
  .transform((paths) => [...new Set(paths.map(normalScope))]);

const foldersAbove = (path: string) => [ROOT, ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))];

/** Keeps the index of who means to write where in step with a task. */
export async function indexScopes({ tx, team }: TeamContext, task: Task): Promise<void> {
  if (task.write_scopes === "[]") return;
  await tx.deleteFrom("task_scopes").where("task_id", "=", task.id).execute();
  if (!isUnfinished(task)) return;
  const own = unpack(task.write_scopes);
  const rows = [...new Set([...own, ...own.flatMap(foldersAbove)])].map((path) => ({
    team_id: team.id,
    path,
    whole: flag(own.includes(path)),
    task_id: task.id,
  }));
  for (const some of batches(rows, 500)) await tx.insertInto("task_scopes").values(some).execute();
}

const WARNINGS = 5;

export async function overlapWarnings({ tx, team }: TeamContext, task: Task): Promise<string[]> {
  const others = tx
    .selectFrom("task_scopes")
    .select("task_id")
    .where("team_id", "=", team.id)
    .where("task_id", "!=", task.id)
    .limit(WARNINGS);
  const warnings = new Map<string, string>();
  for (const path of isUnfinished(task) ? unpack(task.write_scopes) : []) {
    const within = await others.where("path", "=", path).execute();
    const around = await others.where("path", "in", foldersAbove(path)).where("whole", "=", 1).execute();
    for (const { task_id } of [...within, ...around])
      warnings.set(task_id, `Its write scope ${path} overlaps with that of ${task_id}.`);
    if (warnings.size >= WARNINGS) break;
  }
  return [...warnings.values()].slice(0, WARNINGS);
}
