import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import { shellWord } from "../../../core/shell-words.ts";
import { approveAndRun, resultInWords, startInBackground } from "../../tools/command.ts";
import { defineTool } from "../../tools/tool.ts";
import { confine } from "../../tools/workspace-paths.ts";
import type { CliRun } from "./coding-agent.ts";

type Input = Record<string, unknown>;

async function permit(run: CliRun, tool: string, input: Input, signal: AbortSignal): Promise<Input> {
  if (tool === "Bash") {
    // Claude Code's shell is not confined, and holds its login. So the host runs the command, as it does for a native
    // member, and what is left for that shell is to print the result.
    const command = { command: String(input.command).trim(), network: false };
    const result = input.run_in_background
      ? await startInBackground(run.place, command, signal)
      : resultInWords(await approveAndRun(run.place, command, signal));
    const file = join(run.privateFolder, newId("output"));
    await writeFile(file, result);
    return { command: `cat ${shellWord(file)}`, description: input.description };
  }
  const writes = tool === "Edit" || tool === "Write";
  confine(run.place, String(input.file_path ?? input.path ?? "."), writes ? "write" : "read");
  const preview = JSON.stringify(input, null, 2);
  await run.turn.requireApproval(
    { tool, input, preview },
    `use ${tool} on ${input.file_path ?? input.path ?? "the workspace"}`,
    signal,
  );
  return input;
}

/** What Claude Code calls instead of asking a person. */
export const approver = defineTool({
  name: "approve",
  description: "Used by the CLI itself. Do not call it.",
  input: z.object({
    tool_name: z.string(),
    input: z.record(z.string(), z.unknown()),
    tool_use_id: z.string().optional(),
  }),
  async run(run: CliRun, { tool_name, input }, signal) {
    try {
      return JSON.stringify({ behavior: "allow", updatedInput: await permit(run, tool_name, input, signal) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ behavior: "deny", message: error.message });
    }
  },
});
