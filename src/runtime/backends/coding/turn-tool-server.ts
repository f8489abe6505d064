import { asRefusal, Refusal } from "../../../core/errors.ts";
import { newSecret } from "../../../core/id.ts";
import type { TeamContext } from "../../../domain/kernel/context.ts";
import { asJournaled } from "../../tools/listing.ts";
import type { OutsideTool } from "../../tools/tool.ts";
import { toolNamed } from "../../tools/tool.ts";
import type { Rest } from "../../turns/tool-call.ts";
import { startCall } from "../../turns/tool-call.ts";
import type { ToolOutput, ToolResult } from "../../turns/turn.ts";
import { asOutput } from "../../turns/turn.ts";
import type { Assignment } from "./assignment.ts";
import type { CliRunRecorder } from "./run-recorder.ts";

/** The name that CLIs know the host's MCP server by. */
export const SERVER = "team";

/** No CLI may give up on a tool before the host does, and the host's own waits all end. This is the most that a timer holds. */
export const TOOL_TIMEOUT_MS = 2 ** 31 - 1;

/** Offers a job's tools at the host's MCP endpoint, under a token that exists only in memory and only until the job ends. */
export function serveTurnTools(
  { turn, tools, newMail }: Assignment,
  recorder: CliRunRecorder,
  ending: AbortSignal,
  hidden?: OutsideTool,
) {
  const { turnTools, url, log } = turn.runtime;
  const token = newSecret("turn");
  let wasListed = false;
  const running = new Set<Promise<ToolResult>>();

  async function call(tool: string, input: unknown, signal: AbortSignal): Promise<ToolResult> {
    const cancelled = () =>
      Promise.reject(new Refusal("conflict", "The call was cancelled. It may have taken effect."));
    await recorder.flushed();
    if (hidden?.name === tool) return { failed: false, ...asOutput(await hidden.run(input, signal)) };
    async function start(context: TeamContext): Promise<ToolOutput | Rest> {
      const begun = await toolNamed(tools, tool).start(context, input, signal);
      return typeof begun === "function"
        ? () => begun().catch((error) => (signal.aborted ? cancelled() : Promise.reject(error)))
        : begun;
    }
    const begun = await turn.change((context) => startCall(turn, context, asJournaled({ tool, input }), start));
    const result = "finish" in begun ? await begun.finish() : begun;
    if (result.endsTurn) {
      await recorder.finish();
      return result;
    }
    await recorder.checkpoint();
    // Mail counts as shown once it is handed over, so none is given to a caller that has gone.
    const mail = signal.aborted ? undefined : await newMail?.();
    return mail ? { ...result, text: `${result.text}\n\n${mail}` } : result;
  }

  turnTools.set(token, {
    tools: [...tools, ...(hidden ? [hidden] : [])].map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
      readOnly: false,
    })),
    onList() {
      wasListed = true;
    },
    call(name, input, hungUp) {
      const signal = AbortSignal.any([ending, hungUp]);
      const result = call(name, input, signal)
        .catch((error) => ({
          failed: true,
          text: signal.aborted ? "The turn has ended." : asRefusal(error, log).message,
        }))
        .finally(() => running.delete(result));
      running.add(result);
      return result;
    },
  });

  return {
    url: `${url}/mcp`,
    token,
    wasListed: () => wasListed,
    async takeBack() {
      turnTools.delete(token);
      await Promise.all(running);
    },
  };
}
