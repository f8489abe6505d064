import { frame, inFrame, textFrame } from "../../core/frame.ts";
import { clipMiddle } from "../../core/text.ts";
import { invokeWithin, isOneChange, toolsFor } from "../../domain/invoke.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { Wait } from "../../domain/kernel/wait.ts";
import { PEER_TOOLS } from "../../domain/peers/peer-calls.ts";
import type { TurnInput } from "../../domain/turns/turn-start.ts";
import type { Rest } from "../turns/tool-call.ts";
import type { ToolOutput, Turn } from "../turns/turn.ts";
import { afterHandingOn, refuseOverUnreadMail } from "./hand-in.ts";
import type { Tool } from "./tool.ts";

/** Room for the longest message, and for any contract that a model could take in. */
const TEAM_RESULT_CHARACTERS = 200_000;

/** A result is paid for again on every later step, so it keeps only the fields that the model does not have and can use. */
const usefulFields: [tools: RegExp, fields: string[]][] = [
  [/^(message|answer)_teammate$/, ["id", "to", "topic", "held", "delivery"]],
  [/^(remember|team_remember|memory_record|memory_update)$/, ["id", "revision", "trustState", "held", "archivedAt"]],
  [
    /^(recall|team_recall|memory_search)$/,
    ["id", "agentName", "author", "trustState", "type", "kind", "tags", "revision", "content", "updatedAt"],
  ],
  [/^task_(create|update)$/, ["id", "revision", "status", "owner", "ready", "warnings"]],
  [
    /^task_get$/,
    [
      "id",
      "revision",
      "subject",
      "description",
      "status",
      "owner",
      "blockedBy",
      "writeScopes",
      "graphId",
      "reason",
      "summary",
      "outcome",
      "mergedCommit",
      "warnings",
    ],
  ],
  [/^team_feed$/, ["id", "from", "to", "kind", "topic", "createdAt", "text", "replyTo", "attachments"]],
  [/^task_list$/, ["id", "revision", "subject", "status", "owner", "ready", "blockedBy", "graphId"]],
  [/^graph_(create|update)$/, ["id", "revision", "status", "counts"]],
  [/^decision_inbox_(submit|merge|reject)$/, ["id", "slug", "status", "held", "decisionId"]],
];

const isNothing = (name: string, value: unknown) =>
  value === null || (name === "held" && !value) || (Array.isArray(value) && value.length === 0);

/** The field of a result that is a log or a document, and is given as it is. */
const readableField: Record<string, string> = { output_read: "text", skill_get: "body" };

function resultInWords(tool: string, value: unknown): string {
  if (tool === "task_submit" || tool === "task_blocked") return Object(value).note;
  const key = readableField[tool];
  if (key) {
    const { [key]: text, ...rest } = Object(value);
    return textFrame(tool, `${inFrame(rest)}\n${text}`);
  }
  const framed = frame(tool, shorten(tool, value));
  if (framed.length <= TEAM_RESULT_CHARACTERS) return framed;
  return `The result was too long and is cut. Ask for less.\n${frame(tool, clipMiddle(JSON.stringify(value), TEAM_RESULT_CHARACTERS / 4))}`;
}

function shorten(tool: string, value: unknown): unknown {
  if (tool === "graph_get")
    return JSON.parse(
      JSON.stringify(value, (name, it) => (name === "attempts" || isNothing(name, it) ? undefined : it)),
    );
  const [, fields] = usefulFields.find(([tools]) => tools.test(tool)) ?? [];
  if (!fields) return value;
  const keep = (item: Record<string, unknown>) =>
    Object.fromEntries(fields.filter((name) => !isNothing(name, item[name])).map((name) => [name, item[name]]));
  const { items, nextCursor } = Object(value);
  return items ? { items: items.map(keep), nextCursor } : keep(Object(value));
}

async function startTeamTool(
  turn: Turn,
  context: TeamContext,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<ToolOutput | Rest> {
  const {
    runtime,
    actor,
    permit,
    input: { guest },
  } = turn;
  const later = (call: () => Promise<unknown>) => async () => resultInWords(name, await call());
  if (guest)
    return later(() =>
      permit.whileWaiting(async () =>
        (await import("../backends/peer/home-team-calls.ts")).callHome(turn, guest, name, input, signal),
      ),
    );
  if (!isOneChange(name)) return later(() => turn.call(name, input, signal));

  if (name === "task_submit") await refuseOverUnreadMail(turn, context);
  const value = await invokeWithin(context, actor, name, input);
  if (value instanceof Wait) return later(() => permit.whileWaiting(() => value.finish(runtime, actor.teamId, signal)));
  return afterHandingOn(turn, context, name, value, resultInWords(name, value));
}

function isOfUse(tool: string, { member, skills, attemptContext, guest }: TurnInput): boolean {
  if (guest) return PEER_TOOLS.test(tool);
  if (tool === "output_read") return member.workspace !== null || attemptContext !== undefined;
  if (tool === "skill_get") return skills.length > 0;
  return attemptContext !== undefined || (tool !== "task_submit" && tool !== "task_blocked");
}

export const teamTools = (turn: Turn): Tool[] =>
  toolsFor(turn.actor)
    .filter(({ name }) => isOfUse(name, turn.input))
    .map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
      start: (context, input, signal) => startTeamTool(turn, context, name, input, signal),
    }));
