import { setTimeout } from "node:timers/promises";
import { MINUTE, SECOND } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { typed } from "../../core/text.ts";
import type { InputOf, OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import type { SendOptions } from "../client/link.ts";
import { Exit } from "./exit.ts";
import { everyPage } from "./pages.ts";
import { messageBlock } from "./status.ts";
import { advise, oneLine, report } from "./terminal.ts";

type Message = OutputOf<"team_post">;
type Ending = OutputOf<"team_wait"> & { replies: Message[] };

const RECONNECT = { afterMs: SECOND / 2, forMs: MINUTE };

const withoutHost = (outcome: Ending["outcome"]) => ({
  outcome,
  reasons: ["It is posted, but no host is running. Start one with: troupe serve"],
});

export async function deadlineIn(timeout: string): Promise<number> {
  const { duration, describeIssues } = await import("../../core/fields.ts");
  const { data, error } = duration.safeParse(timeout);
  if (error) throw new Refusal("invalid", `--timeout: ${describeIssues(error)}`);
  return Date.now() + data;
}

/** Goes on waiting across a restart of the host. */
export async function waitForTeam(
  connection: Connection,
  input: InputOf<"team_wait">,
  { deadline = Infinity, ...options }: SendOptions & { deadline?: number | undefined },
): Promise<OutputOf<"team_wait">> {
  for (let misses = 0; misses * RECONNECT.afterMs < RECONNECT.forMs; misses++) {
    const [began, timeout] = [
      Date.now(),
      deadline === Infinity ? undefined : Math.max(0, deadline - Date.now()) / SECOND,
    ];
    try {
      return await connection.call("team_wait", { ...input, timeout }, { ...options, needsHost: true });
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "unavailable" || options.signal?.aborted) throw error;
      if (Date.now() >= deadline) return withoutHost("timeout");
      // A host that had been answering has only just gone, however often that has happened tonight.
      if (Date.now() - began > RECONNECT.forMs) misses = 0;
      await setTimeout(RECONNECT.afterMs);
    }
  }
  return withoutHost("needs-operator");
}

async function endingAfter(
  connection: Connection,
  project_id: string,
  message: Message,
  deadline: number,
): Promise<Ending> {
  if (connection.offline) return { ...withoutHost("needs-operator"), replies: [] };
  const ending = await waitForTeam(connection, { project_id, after: message.id }, { deadline });
  const { items: replies } = await everyPage(({ cursor = String(message.seq), limit }) =>
    connection.call("team_feed", { project_id, cursor, limit }),
  );
  return { ...ending, replies };
}

/** Prints what followed a post once the team is quiet or needs the operator, and exits with which it was. */
export async function waitAfter(
  connection: Connection,
  project_id: string,
  message: Message,
  { json, deadline = Infinity }: { json?: boolean; deadline?: number },
): Promise<void> {
  const ending = await endingAfter(connection, project_id, message, deadline);
  const { outcome, reasons, replies } = ending;
  report({ json }, { ...message, ...ending }, () => replies.map(messageBlock).join("\n") || "No replies.");
  const lastWords = {
    quiet: "The team is quiet.",
    timeout: "The time is up, and the team has not finished.",
    "needs-operator": `The team needs you. See: troupe team status ${typed(project_id)}`,
  };
  advise([...reasons.map(oneLine), lastWords[outcome]].join("\n"));
  if (outcome !== "quiet") throw new Exit(outcome);
}
