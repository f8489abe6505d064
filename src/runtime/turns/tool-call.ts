// A tool call in the journal. One whose effect is in the store is started, run and finished in a single change, so a crash leaves
// all of it or none. Any other is on record before it runs, so that a crash leaves it uncertain.

import { asRefusal, codeOf, StoreFailure } from "../../core/errors.ts";
import type { TeamContext } from "../../domain/kernel/context.ts";
import { announceCall, finishStep } from "../../domain/turns/journal.ts";
import { endSpan, startSpan } from "../telemetry/traces.ts";
import type { ToolOutput, ToolResult } from "./turn.ts";
import { asOutput, type Turn } from "./turn.ts";

/** What a call has left to do once the change that starts it is committed. */
export type Rest = () => Promise<string | ToolOutput>;

/** Does what it can of a call within a change. */
export type Start = (context: TeamContext) => Promise<ToolOutput | Rest>;

/** A call that is in the journal as started. */
export interface OpenCall {
  /** Runs the rest of it. `alongside` is stored in one change with its result. */
  finish(alongside?: (context: TeamContext, result: ToolResult) => Promise<void>): Promise<ToolResult>;
}

/** A refusal is a result for the model to read, not a failed turn. */
export async function startCall(
  turn: Turn,
  context: TeamContext,
  call: { tool: string; input: unknown },
  start: Start,
): Promise<ToolResult | OpenCall> {
  const step = announceCall(context, turn.input.turn, call);
  const span = startSpan(turn.runtime.tracer, {
    operation: "execute_tool",
    of: call.tool,
    attributes: { "gen_ai.tool.name": call.tool, "gen_ai.tool.call.id": step.id },
    parent: turn.span,
  });

  function succeeded(output: string | ToolOutput): ToolResult {
    endSpan(span, {});
    return { failed: false, ...asOutput(output) };
  }

  function failed(error: unknown): ToolResult {
    endSpan(span, { error: codeOf(error) ?? "_OTHER" });
    turn.signal.throwIfAborted();
    // It may have taken effect, which is what the turn's next try will be told.
    if (error instanceof StoreFailure) throw error;
    return { failed: true, text: asRefusal(error, turn.runtime.log).message };
  }

  const begun = await start(context).then((it) => (typeof it === "function" ? it : succeeded(it)), failed);
  if (typeof begun !== "function") {
    await step.store(begun);
    return begun;
  }
  await step.store();
  return {
    async finish(alongside) {
      const result = await begun().then(succeeded, failed);
      await turn.change(async (later) => {
        await finishStep(later, turn.input.turn, step.id, result);
        await alongside?.(later, result);
      });
      return result;
    },
  };
}

/** Passes on a call's output, whether that comes within its first change or after it. */
export const mapOutput = (begun: ToolOutput | Rest, change: (output: ToolOutput) => ToolOutput): ToolOutput | Rest =>
  typeof begun === "function" ? async () => change(asOutput(await begun())) : change(begun);
