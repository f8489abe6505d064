import { Refusal } from "../../../core/errors.ts";
import { CHARACTERS_A_TOKEN, clipToBytes } from "../../../core/text.ts";
import { asJournaled } from "../../tools/listing.ts";
import { type Tool, toolNamed, USE_A_COMMAND } from "../../tools/tool.ts";
import type { EarlyEnd } from "../../turns/early-end.ts";
import type { Turn } from "../../turns/turn.ts";
import { asOutput, type ToolResult } from "../../turns/turn.ts";
import { type Conversation, mediaMessage, resultMessage } from "./conversation.ts";
import type { ToolCall } from "./reply-stream.ts";
import type { Reply } from "./request.ts";
import { tokensOfMedia } from "./shedding.ts";

/** However many calls share the room, each gets this much. */
const LEAST_RESULT_BYTES = 2000;

async function run(turn: Turn, tools: Tool[], { tool: name, input, fault }: ToolCall, { shortfall }: Reply) {
  if (fault === "cut")
    throw new Refusal(
      "too-large",
      `Your reply was cut in the middle of this call: ${shortfall?.cause}. Nothing was done, and the same call would be cut again. Send less at a time: write a long file in parts, for example.`,
    );
  const tool = toolNamed(tools, name);
  if (fault) throw new Refusal("invalid", "The arguments are not valid JSON. Nothing was done. Send the call again.");
  const output = asOutput(await tool.run(input, turn.signal));
  const large = output.media?.find((it) => tokensOfMedia(it.mediaType, it.base64) * CHARACTERS_A_TOKEN > turn.room);
  if (large) throw new Refusal("too-large", `${large.name} is too large for your context window. ${USE_A_COMMAND}`);
  if (Buffer.byteLength(output.text) <= turn.resultRoom) return output;
  const text = `The result is too long for you, and is cut. Ask for less, in fewer calls at once.\n${clipToBytes(output.text, turn.resultRoom)}`;
  return { ...output, text };
}

/** A model that edits and submits in one reply has not seen whether the edit worked. */
const refuseBlindSubmission = () =>
  Promise.reject(
    new Refusal("conflict", "Not handed in, because an earlier call of this reply failed. Look at that first."),
  );

/** Runs a reply's calls in order. Says whether they end the turn, and if not gives the prompt for mail that has come meanwhile. */
export async function runCalls(
  turn: Turn,
  conversation: Conversation,
  tools: Tool[],
  reply: Reply,
  firstStep: string | undefined,
) {
  const { calls } = reply;
  turn.resultRoom = Math.max(Math.floor(turn.room / calls.length), LEAST_RESULT_BYTES);
  const results: ToolResult[] = [];
  // The member must see a call that failed, since its work is only taken once the turn has ended.
  const endsTurn = () => results.some((result) => result.endsTurn) && !results.some(({ failed }) => failed);
  const media = () => results.flatMap((result) => result.media ?? []);
  let suspension: EarlyEnd | undefined;
  let mail: string | undefined;
  for (const call of calls) {
    const isBlind = call.tool === "task_submit" && results.some(({ failed }) => failed);
    await turn.useTool(
      { ...asJournaled(call), stepId: call === calls[0] ? firstStep : undefined },
      isBlind ? refuseBlindSubmission : () => run(turn, tools, call, reply),
      async (context, result) => {
        results.push(result);
        await conversation.save(context, resultMessage(call, result));
        if (call !== calls.at(-1)) return;
        if (media().length > 0) await conversation.save(context, mediaMessage(media()));
        if (endsTurn()) return;
        suspension = await turn.suspension(context);
        if (!suspension) mail = await turn.newMail(context);
      },
    );
  }
  turn.signal.throwIfAborted();
  if (suspension) throw suspension;
  return { mail, endsTurn: endsTurn(), hasShownMedia: media().length > 0 };
}
