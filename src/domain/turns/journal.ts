import { newId } from "../../core/id.ts";
import { clip, storable } from "../../core/text.ts";
import type { StepKind, StepStatus } from "../../core/vocabulary.ts";
import { packChange } from "../../store/columns.ts";
import { insertRows, prepared } from "../../store/prepared.ts";
import type { TurnRow } from "../../store/tables.ts";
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

export async function recordStep(context: TeamContext, turn: Turn, step: Step): Promise<string> {
  const { kind, status = "done", text = "", input } = step;
  const id = newId("stp");
  const tool = step.tool && storable(step.tool);
  await insertRows(context.tx, "steps", [
    { id, turn_id: turn.id, kind, status, tool, input: packChange(input), text: storable(text), at: context.now },
  ]);
  context.emit("turn.step", {
    turnId: turn.id,
    member: turn.member,
    id,
    kind,
    status,
    tool,
    target: targetOf(input),
  });
  return id;
}

const closeStep = prepared((db, id: string, status: StepStatus, text: string) =>
  db.updateTable("steps").set({ status, text }).where("id", "=", id),
);

export async function finishStep(
  context: TeamContext,
  turn: Turn,
  id: string,
  result: { failed: boolean; text: string },
) {
  const status = result.failed ? "failed" : "done";
  await closeStep(context.tx, id, status, storable(result.text));
  context.emit("turn.step", { turnId: turn.id, member: turn.member, id, kind: "tool", status });
}
