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

const permissionRequest = z.object({
  tool_name: z.string(),
  input: z.record(z.string(), z.unknown()),
  tool_use_id: z.string().optional(),
});

type PermissionRequest = z.output<typeof permissionRequest>;

/** A request comes over HTTP, so it can overtake the line of output that reports its call. */
async function stepFor({ recorder }: CliRun, { tool_name, input, tool_use_id }: PermissionRequest) {
  if (!tool_use_id) return undefined;
  recorder.recordCall(tool_use_id, tool_name, input);
  return recorder.stepOf(tool_use_id);
}

async function permit(run: CliRun, request: PermissionRequest, signal: AbortSignal): Promise<Input> {
  const { tool_name: tool, input } = request;
  const place = { ...run.place, step: await stepFor(run, request) };
  if (tool === "Bash") {
    // Claude Code's shell is not confined, and holds its login. So the host runs the command, as it does for a native
    // member, and what is left for that shell is to print the result.
    const command = { command: String(input.command).trim(), network: false };
    const result = input.run_in_background
      ? await startInBackground(place, command, signal)
      : resultInWords(await approveAndRun(place, command, signal));
    const file = join(run.privateFolder, newId("output"));
    await writeFile(file, result);
    return { command: `cat ${shellWord(file)}`, description: input.description };
  }
  const writes = tool === "Edit" || tool === "Write";
  confine(place, String(input.file_path ?? input.path ?? "."), writes ? "write" : "read");
  const preview = JSON.stringify(input, null, 2);
  await run.turn.requireApproval(
    { tool, input, preview },
    `use ${tool} on ${input.file_path ?? input.path ?? "the workspace"}`,
    signal,
    place.step,
  );
  return input;
}

/** What Claude Code calls instead of asking a person. */
export const approver = defineTool({
  name: "approve",
  description: "Used by the CLI itself. Do not call it.",
  input: permissionRequest,
  async run(run: CliRun, request, signal) {
    try {
      return JSON.stringify({ behavior: "allow", updatedInput: await permit(run, request, signal) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return JSON.stringify({ behavior: "deny", message: error.message });
    }
  },
});
