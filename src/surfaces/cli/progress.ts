import { unlessUnavailable } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { AttemptStage } from "../../core/vocabulary.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { advise, clockTime, oneLine, paint } from "./terminal.ts";
import { waitForTeam } from "./wait-option.ts";

type Ending = OutputOf<"team_wait">;

/** The host's own steps can take minutes, and leave no evidence until they end. */
const HOST_STEPS: Partial<Record<AttemptStage, string>> = {
  preparing: "making its worktree, and running any setup",
  checking: "checking its work",
  merging: "merging it, and checking the result",
};

export interface FollowedWork {
  project_id: string;
  goal_id?: string;
  graph_id?: string;
  /** The message that began it. */
  after?: string;
}

/** The graph that the work has by now, if it has one. */
export const graphOf = async (connection: Connection, { project_id, goal_id = "", graph_id }: FollowedWork) =>
  graph_id ?? (await connection.call("goal_get", { project_id, goal_id }, { isSilent: true })).graphId ?? undefined;

/** Prints a line for each thing that happens to the work, until the signal. */
async function showProgress(
  connection: Connection,
  work: FollowedWork,
  print: (line: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { project_id } = work;
  const silently = { isSilent: true };
  const keys = new Map<string, string>();
  let cursor: string | undefined;

  async function printEvidence({ isSkipped = false } = {}): Promise<void> {
    const graph_id = await graphOf(connection, work);
    for (let more = graph_id !== undefined; graph_id && more; ) {
      const { items, nextCursor } = await connection.call(
        "graph_evidence",
        { project_id, graph_id, cursor, limit: 500 },
        silently,
      );
      if (items.some(({ taskId }) => !keys.has(taskId)))
        for (const { id, key = "" } of (await connection.call("graph_get", { project_id, graph_id }, silently)).tasks)
          keys.set(id, key);
      for (const { at, taskId, text } of isSkipped ? [] : items)
        print(`${paint("dim", clockTime(at))} ${paint("bold", keys.get(taskId) ?? "")}  ${clip(oneLine(text), 300)}`);
      cursor = items.at(-1)?.id ?? cursor;
      more = nextCursor !== null;
    }
  }

  // Of a graph that was already under way, only what happens from now on is shown.
  let isCatchingUp = work.goal_id === undefined;
  async function onOpen(): Promise<void> {
    await printEvidence({ isSkipped: isCatchingUp });
    isCatchingUp = false;
  }
  const { id: teamId } = await connection.call("team_get", { project_id }, silently);
  for await (const { type, data, at } of connection.follow(teamId, onOpen, signal)) {
    // A host that is restarting gives no answer, and the next event asks again.
    if (type === "task.updated" || type === "graph.updated") await printEvidence().catch(unlessUnavailable);
    const step = type === "task.updated" && data.stage && keys.has(data.id) && HOST_STEPS[data.stage];
    if (step) print(paint("dim", `${clockTime(at)} · ${keys.get(data.id)}: ${step}`));
    if (type === "turn.step" && data.status === "started")
      print(
        paint(
          "dim",
          `${clockTime(at)} · ${clip(oneLine(`${data.member} calls ${data.tool} ${data.target ?? ""}`), 120)}`,
        ),
      );
    if (type === "turn.ended" && data.status === "failed")
      print(paint("yellow", `${clockTime(at)} · ${oneLine(`${data.member}: ${data.cause}`)}`));
  }
  await printEvidence().catch(unlessUnavailable);
}

/** Follows a goal or a graph until it ends or needs the operator. Undefined if the user leaves first, which stops nothing. */
export async function followWork(
  connection: Connection,
  work: FollowedWork,
  { json, deadline }: { json?: boolean; deadline?: number },
): Promise<Ending | undefined> {
  const over = new AbortController();
  const leave = () => over.abort();
  process.once("SIGINT", leave);
  const showing = showProgress(connection, work, json ? advise : console.log, over.signal).catch(unlessUnavailable);
  try {
    return await waitForTeam(connection, work, { deadline, signal: over.signal, isSilent: true });
  } catch (error) {
    if (over.signal.aborted) return undefined;
    throw error;
  } finally {
    process.off("SIGINT", leave);
    over.abort();
    await showing;
  }
}
