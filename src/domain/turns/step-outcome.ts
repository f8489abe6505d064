import type { StepOutcome } from "../../core/vocabulary.ts";
import type { Row } from "../../store/tables.ts";

type Step = Pick<Row<"steps">, "status" | "gate" | "text">;

/** A command that exits with an error is still a result for its model, so its step is `done`. The code opens its text. */
function exitCodeIn(text: string): number | null {
  const [, code] = /^Exit code (\d+)\b/.exec(text) ?? [];
  return code === undefined ? null : Number(code);
}

export function stepOutcome({ status, gate, text }: Step): { outcome: StepOutcome; exitCode: number | null } {
  const exitCode = exitCodeIn(text);
  if (gate === "rejected") return { outcome: "rejected", exitCode };
  if (gate === "undecided") return { outcome: status === "started" ? "awaiting_approval" : "not_run", exitCode };
  if (status !== "done") return { outcome: status === "started" ? "running" : status, exitCode };
  return { outcome: exitCode || /^Stopped after \d/.test(text) ? "failed" : "succeeded", exitCode };
}
