import { unlessUnavailable } from "../../core/errors.ts";
import type { StreamedEvent } from "../../domain/event-stream.ts";
import type { Connection } from "../client/connection.ts";
import { approvalBlock } from "./approvals.ts";
import { everyPage } from "./pages.ts";
import { messageBlock } from "./status.ts";
import { advise, clockTime, oneLine, paint } from "./terminal.ts";

const BACKLOG = 20;

function asideFor({ type, data }: StreamedEvent): string | undefined {
  const who = ("member" in data && data.member) || "the team";
  switch (type) {
    case "turn.started":
      return `${who} starts a turn`;
    case "turn.step":
      return data.status === "started" ? `${who} calls ${data.tool} ${data.target ?? ""}` : undefined;
    case "turn.ended":
      return data.status === "completed" ? `${who} ends its turn` : `${who}'s turn is ${data.status}: ${data.cause}`;
    case "member.resumed":
    case "team.resumed":
      return data.cause === "retry" ? undefined : `${who} can go on`;
    case "member.stopped":
    case "team.stopped":
      return data.cause === "paused" ? `${who} is paused` : undefined;
    case "member.added":
      return `${who} joins`;
    case "contract.updated":
      return `contract ${data.id} version ${data.version} is ${data.status}`;
    default:
      return undefined;
  }
}

/** Prints what has just happened, then follows the team until the signal. With `json`, one event a line. */
export async function watch(
  connection: Connection,
  project_id: string,
  { json, signal }: { json?: boolean; signal: AbortSignal },
): Promise<void> {
  const { id: teamId, name } = await connection.call("team_get", { project_id });
  // The stream is open before the backlog is read, so the two can overlap.
  const inBacklog = new Set<string>();
  function printOnce(id: string, block: string) {
    if (!inBacklog.has(id)) console.log(block);
    inBacklog.add(id);
  }
  let hasBacklog = false;
  async function onOpen() {
    advise(connection.offline ? "No host is running. Waiting for one." : `Watching ${name}. Ctrl+C stops.`);
    if (hasBacklog || json) return;
    const messages = await connection.call("team_feed", { project_id, latest: true, limit: BACKLOG });
    for (const message of messages.items) printOnce(message.id, messageBlock(message));
    const approvals = await everyPage((page) => connection.call("approval_list", { project_id, ...page }));
    for (const approval of approvals.items) printOnce(approval.id, approvalBlock(approval));
    hasBacklog = true;
  }

  async function lineFor(event: StreamedEvent): Promise<string | undefined> {
    const { type, data, at } = event;
    if ((type === "message.posted" || type === "approval.opened") && inBacklog.has(data.id)) return undefined;
    if (type === "message.posted" || type === "message.released") return messageBlock(data);
    if (type === "approval.opened") {
      const approval = await connection.call("approval_get", { id: data.id }).catch(unlessUnavailable);
      if (approval) return approvalBlock(approval);
      // The host has just stopped. A summary may be cut short, so the user is sent to read the item before deciding.
      return `${clockTime(at)} ${paint("yellow", `${data.kind} ${data.id}`)} ${oneLine(data.summary)} Read it with: troupe approvals`;
    }
    const aside = asideFor(event);
    return aside && paint("dim", `${clockTime(at)} · ${oneLine(aside)}`);
  }

  for await (const event of connection.follow(teamId, onOpen, signal)) {
    const line = json ? JSON.stringify(event) : await lineFor(event);
    if (line) console.log(line);
  }
}
