import { Refusal } from "../../../core/errors.ts";
import type { Media } from "../../../core/media.ts";
import { CHARACTERS_A_TOKEN, clipToBytes } from "../../../core/text.ts";
import type { TeamContext } from "../../../domain/kernel/context.ts";
import { endTurn } from "../../../domain/turns/turn-end.ts";
import { asJournaled } from "../../tools/listing.ts";
import { type Tool, toolNamed, USE_A_COMMAND } from "../../tools/tool.ts";
import type { EarlyEnd } from "../../turns/early-end.ts";
import type { OpenCall, Rest } from "../../turns/tool-call.ts";
import { mapOutput, startCall } from "../../turns/tool-call.ts";
import type { ToolOutput, ToolResult, Turn } from "../../turns/turn.ts";
import { type Conversation, mediaMessage, resultMessage } from "./conversation.ts";
import type { ToolCall } from "./reply-stream.ts";
import type { Reply } from "./request.ts";
import { tokensOfMedia } from "./shedding.ts";

/** However many calls share the room, each gets this much. */
const LEAST_RESULT_BYTES = 2000;

/** A reply can hold any number of calls, and the team is locked for as long as one change takes. */
const MOST_CALLS_A_CHANGE = 10;

function fitToRoom(turn: Turn, output: ToolOutput): ToolOutput {
  const large = output.media?.find((it) => tokensOfMedia(it.mediaType, it.base64) * CHARACTERS_A_TOKEN > turn.room);
  if (large) throw new Refusal("too-large", `${large.name} is too large for your context window. ${USE_A_COMMAND}`);
  if (Buffer.byteLength(output.text) <= turn.resultRoom) return output;
  const text = `The result is too long for you, and is cut. Ask for less, in fewer calls at once.\n${clipToBytes(output.text, turn.resultRoom)}`;
  return { ...output, text };
}

/** The calls of one reply, which run in order. Each starts in the change that stores the reply, or the result before it. */
export class ReplyCalls {
  /** The prompt for mail that has come meanwhile. */
  mail: string | undefined;
  readonly #results: ToolResult[] = [];
  #open: OpenCall | undefined;
  #suspension: EarlyEnd | undefined;

  constructor(
    private readonly turn: Turn,
    private readonly conversation: Conversation,
    private readonly tools: Tool[],
    private readonly reply: Reply,
  ) {
    turn.resultRoom = Math.max(Math.floor(turn.room / reply.calls.length), LEAST_RESULT_BYTES);
  }

  /** The member must see a call that failed, since its work is only taken once the turn has ended. */
  get endsTurn(): boolean {
    return !this.#next && this.#results.some(({ endsTurn }) => endsTurn) && !this.#hasFailed;
  }

  get media(): Media[] {
    return this.#results.flatMap((result) => result.media ?? []);
  }

  get #next(): ToolCall | undefined {
    return this.reply.calls[this.#results.length];
  }

  get #hasFailed(): boolean {
    return this.#results.some(({ failed }) => failed);
  }

  /** Goes on up to the first call that cannot be finished within this change, and saves the conversation. */
  async advance(context: TeamContext): Promise<void> {
    const { turn, conversation } = this;
    this.#open = undefined;
    for (let count = 0; this.#next && !this.#open && count < MOST_CALLS_A_CHANGE; count++) {
      const call = this.#next;
      const begun = await startCall(turn, context, asJournaled(call), () => this.#start(context, call));
      if ("finish" in begun) this.#open = begun;
      else this.#take(begun);
    }
    await conversation.save(context);
    if (this.#next) return;
    if (this.endsTurn) {
      if (!turn.processes.areRunning)
        turn.ended = await endTurn(context, turn.input.turn.id, { status: "completed", text: "" });
      return;
    }
    this.#suspension = await turn.suspension(context);
    if (!this.#suspension) this.mail = await turn.newMail(context);
  }

  /** Runs those that `advance` has left. */
  async finish(): Promise<void> {
    while (this.#next) {
      if (!this.#open) await this.turn.change((context) => this.advance(context));
      else
        await this.#open.finish((context, result) => {
          this.#take(result);
          return this.advance(context);
        });
    }
    if (!this.turn.ended) this.turn.signal.throwIfAborted();
    if (this.#suspension) throw this.#suspension;
  }

  #take(result: ToolResult): void {
    this.conversation.append(resultMessage(this.#next as ToolCall, result));
    this.#results.push(result);
    if (!this.#next && this.media.length > 0) this.conversation.append(mediaMessage(this.media));
  }

  async #start(context: TeamContext, call: ToolCall): Promise<ToolOutput | Rest> {
    if (call.fault === "cut")
      throw new Refusal(
        "too-large",
        `Your reply was cut in the middle of this call: ${this.reply.shortfall?.cause}. Nothing was done, and the same call would be cut again. Send less at a time: write a long file in parts, for example.`,
      );
    // A model that edits and submits in one reply has not seen whether the edit worked.
    if (call.tool === "task_submit" && this.#hasFailed)
      throw new Refusal("conflict", "Not handed in, because an earlier call of this reply failed. Look at that first.");
    const tool = toolNamed(this.tools, call.tool);
    if (call.fault)
      throw new Refusal("invalid", "The arguments are not valid JSON. Nothing was done. Send the call again.");
    return mapOutput(await tool.start(context, call.input, this.turn.signal), (output) => fitToRoom(this.turn, output));
  }
}
