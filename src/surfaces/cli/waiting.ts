import { setTimeout } from "node:timers/promises";
import { Refusal } from "../../core/errors.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { Exit } from "./exit.ts";
import { everyPage } from "./input.ts";
import { messageBlock } from "./status.ts";
import { advise, oneLine, report } from "./terminal.ts";

const RECONNECT = { tries: 60, afterMs: 1000 };

export async function checkTimeout(text: string): Promise<void> {
  const { duration, describeIssues } = await import("../../core/fields.ts");
  const { error } = duration.safeParse(text);
  if (error) throw new Refusal("invalid", `--timeout: ${describeIssues(error)}`);
}

/** Goes on waiting across a restart of the host. */
async function outcomeAfter(connection: Connection, project_id: string, after: string, timeout: string | undefined) {
  for (let tries = 1; ; tries++) {
    try {
      return await connection.call("team_wait", { project_id, after, timeout }, { needsHost: true });
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "unavailable" || tries === RECONNECT.tries) throw error;
      await setTimeout(RECONNECT.afterMs);
    }
  }
}

/** Prints what followed a post once the team is quiet or needs the operator, and exits with which it was. */
export async function waitAfter(
  connection: Connection,
  project_id: string,
  message: OutputOf<"team_post">,
  options: { json?: boolean; timeout?: string },
): Promise<void> {
  if (connection.offline)
    throw new Refusal(
      "conflict",
      "It is posted, but no host is running, so there is nothing to wait for. Start one with: troupe serve",
    );
  const { outcome, reasons } = await outcomeAfter(connection, project_id, message.id, options.timeout);
  const { items: replies } = await everyPage(({ cursor = String(message.seq), limit }) =>
    connection.call("team_feed", { project_id, cursor, limit }),
  );

  report(
    options,
    { ...message, outcome, reasons, replies },
    () => replies.map(messageBlock).join("\n") || "No replies.",
  );
  const endings = {
    quiet: "The team is quiet.",
    timeout: "The team is still working.",
    "needs-operator": "The team needs you. See: troupe approvals",
  };
  advise([...reasons.map(oneLine), endings[outcome]].join("\n"));
  if (outcome !== "quiet") throw new Exit(outcome);
}
