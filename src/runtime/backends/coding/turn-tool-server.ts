import { asRefusal, Refusal } from "../../../core/errors.ts";
import { newSecret } from "../../../core/id.ts";
import { asJournaled } from "../../tools/listing.ts";
import { type Tool, toolNamed } from "../../tools/tool.ts";
import type { ToolResult } from "../../turns/turn.ts";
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
  hidden?: Tool,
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
    const run = async () => toolNamed(tools, tool).run(input, signal);
    const result = await turn.useTool(asJournaled({ tool, input }), () =>
      run().catch((error) => (signal.aborted ? cancelled() : Promise.reject(error))),
    );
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
