import { Refusal } from "../../../core/errors.ts";
import { clipMiddle } from "../../../core/text.ts";
import { type Tool, toolNamed } from "../../tools/tool.ts";
import type { EarlyEnd } from "../../turns/early-end.ts";
import type { Turn } from "../../turns/turn.ts";
import { type Conversation, resultMessage } from "./conversation.ts";
import type { ToolCall } from "./reply-stream.ts";
import type { Reply } from "./request.ts";

/** Tools page their results by their own sizes, which a window that is any use has room for. */
const LEAST_RESULT_CHARACTERS = 8000;

async function run(turn: Turn, tools: Tool[], { tool: name, input, fault }: ToolCall, { shortfall }: Reply) {
  if (fault === "cut")
    throw new Refusal(
      "too-large",
      `Your reply was cut in the middle of this call: ${shortfall?.cause}. Nothing was done, and the same call would be cut again. Send less at a time: write a long file in parts, for example.`,
    );
  const tool = toolNamed(tools, name);
  if (fault) throw new Refusal("invalid", "The arguments are not valid JSON. Nothing was done. Send the call again.");
  const result = await tool.run(input, turn.signal);
  const room = Math.max(turn.room, LEAST_RESULT_CHARACTERS);
  return result.length <= room
    ? result
    : `The result is too long for you, and is cut. Ask for less.\n${clipMiddle(result, room)}`;
}

/** Runs a reply's calls in order. Returns the prompt for mail that has come meanwhile. */
export async function runCalls(
  turn: Turn,
  conversation: Conversation,
  tools: Tool[],
  reply: Reply,
  firstStep: string | undefined,
) {
  const { calls } = reply;
  let suspension: EarlyEnd | undefined;
  let mail: string | undefined;
  for (const call of calls) {
    await turn.useTool(
      { ...call, stepId: call === calls[0] ? firstStep : undefined },
      () => run(turn, tools, call, reply),
      async (context, result) => {
        await conversation.save(context, resultMessage(call, result));
        if (call !== calls.at(-1)) return;
        suspension = await turn.suspension(context);
        if (!suspension) mail = await turn.newMail(context);
      },
    );
  }
  turn.signal.throwIfAborted();
  if (suspension) throw suspension;
  return mail;
}
