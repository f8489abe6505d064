import { newId } from "../../core/id.ts";
import { clip, storable } from "../../core/text.ts";
import type { StepKind, StepStatus } from "../../core/vocabulary.ts";
import { packChange, unpack } from "../../store/columns.ts";
import { insertRows, prepared } from "../../store/prepared.ts";
import type { Action } from "../../store/tables/approvals.ts";
import type { Row, TurnRow } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

export interface Step {
  kind: StepKind;
  text?: string;
  tool?: string;
  input?: unknown;
  status?: StepStatus;
}

type Turn = Pick<TurnRow, "id" | "member">;

/** What a tool call is aimed at, short enough for one line of a live view. */
function targetOf(input: unknown): string | undefined {
  const { command, path, file_path, pattern } = Object(input);
  const target = command ?? path ?? file_path ?? pattern;
  return typeof target === "string" ? clip(target, 200) : undefined;
}

/** Emits a step's event, and returns the row to store. */
function announce(context: TeamContext, turn: Turn, { kind, status = "done", text = "", input, ...step }: Step) {
  const id = newId("stp");
  const tool = step.tool && storable(step.tool);
  context.emit("turn.step", { turnId: turn.id, member: turn.member, id, kind, status, tool, target: targetOf(input) });
  return { id, turn_id: turn.id, kind, status, tool, input: packChange(input), text: storable(text), at: context.now };
}

export async function recordStep(context: TeamContext, turn: Turn, step: Step): Promise<string> {
  const row = announce(context, turn, step);
  await insertRows(context.tx, "steps", [row]);
  return row.id;
}

interface Result {
  failed: boolean;
  text: string;
}

function announceResult(context: TeamContext, turn: Turn, id: string, { failed, text }: Result) {
  const status = failed ? "failed" : "done";
  context.emit("turn.step", { turnId: turn.id, member: turn.member, id, kind: "tool", status });
  return { status, text: storable(text) } as const;
}

/** Starts a tool's step. `store` must follow in the same change, with the result if the call has one by then. */
export function announceCall(context: TeamContext, turn: Turn, call: Pick<Step, "tool" | "input">) {
  const row = announce(context, turn, { kind: "tool", status: "started", ...call });
  const store = (result?: Result) =>
    insertRows(context.tx, "steps", [{ ...row, ...(result && announceResult(context, turn, row.id, result)) }]);
  return { id: row.id, store };
}

const closeStep = prepared((db, id: string, status: StepStatus, text: string) =>
  db.updateTable("steps").set({ status, text }).where("id", "=", id),
);

export async function finishStep(context: TeamContext, turn: Turn, id: string, result: Result) {
  const { status, text } = announceResult(context, turn, id, result);
  await closeStep(context.tx, id, status, text);
}

/**
 * The running call that an action belongs to, when the caller does not say. A coding CLI can have several of the host's tools
 * running, so it is the one whose target the action names.
 */
export async function stepAsking({ tx }: TeamContext, turnId: string, action: Action): Promise<string | undefined> {
  const running = await tx
    .selectFrom("steps")
    .select(["id", "input"])
    .where("turn_id", "=", turnId)
    .where("status", "=", "started")
    .where("gate", "is", null)
    .orderBy("id", "desc")
    .execute();
  const wanted = targetOf(action.input);
  return (running.find(({ input }) => input && targetOf(unpack(input)) === wanted) ?? running[0])?.id;
}

export async function setGate(context: TeamContext, turn: Turn, id: string, gate: Row<"steps">["gate"]): Promise<void> {
  await context.tx.updateTable("steps").set({ gate }).where("id", "=", id).execute();
  context.emit("turn.updated", { turnId: turn.id, member: turn.member });
}
