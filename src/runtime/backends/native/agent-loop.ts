import { textFrame } from "../../../core/frame.ts";
import { digest } from "../../../core/id.ts";
import { CHARACTERS_A_TOKEN, clipToBytes, estimateTokens, paragraphs, tokensIn } from "../../../core/text.ts";
import type { TeamContext } from "../../../domain/kernel/context.ts";
import { recordStep } from "../../../domain/turns/journal.ts";
import { endTurn } from "../../../domain/turns/turn-end.ts";
import type { Model } from "../../models/providers.ts";
import type { Tool } from "../../tools/tool.ts";
import { failure } from "../../turns/early-end.ts";
import { recapFor } from "../../turns/prompts/recap.ts";
import type { Turn } from "../../turns/turn.ts";
import { compact } from "./compaction.ts";
import { contextWindow } from "./context-window.ts";
import type { Conversation } from "./conversation.ts";
import { ContextOverflow, mayBeAboutMedia, StaleReasoning } from "./model-errors.ts";
import type { Message } from "./reply-stream.ts";
import { callModel, type Reply } from "./request.ts";
import { hasMedia, MEDIA_SHED, tokensOfMessage, withoutBulk, withoutMedia } from "./shedding.ts";
import { bindReasoning, isBoundElsewhere } from "./signed-thoughts.ts";
import { ReplyCalls } from "./tool-calls.ts";

/** Shares of the context window: summarise past `full`, unless there is less than `worthIt` to gain. */
const COMPACT = { full: 0.75, worthIt: 0.2 };

/** The results of this many of the latest replies are never shed. */
const FRESH_REPLIES = 3;

/** Providers limit the pictures and the bytes in one request. Past the first figure, only the second many stay. */
const MEDIA_MESSAGES = { most: 5, kept: 2 };

/** One batch of mail or one result may take this share of what the instructions and tools leave free. */
const ROOM = { share: 1 / 3, leastBytes: 1000 };

/** How many replies in a row may come to nothing, at the user's expense, before the member is parked. */
const MOST_WASTED_REPLIES = 3;

/** Troupe's own tools keep one schema for good, so each is measured once. */
const measured = new WeakMap<object, number>();

function tokensOfTool(tool: Tool): number {
  const tokens = measured.get(tool.inputSchema) ?? estimateTokens(tool);
  measured.set(tool.inputSchema, tokens);
  return tokens;
}

/** Whether the model must try again, since all that it did was to make a call that did not arrive whole. */
const isWasted = ({ shortfall, calls }: Reply) =>
  calls.length > 0 ? calls.every(({ fault }) => fault === "cut") : shortfall?.kind === "bad-call";

interface Setup {
  turn: Turn;
  model: Model;
  conversation: Conversation;
  system: string;
  /** Those that are described to the model. */
  tools: Tool[];
  callable: Tool[];
  /** The turn's first prompt, with its mail cut to the turn's room. */
  firstPrompt(): string;
}

/** One turn of a native member: the model is asked, and its calls are run, until it gives a closing text. */
export class AgentLoop {
  readonly #overhead: number;
  #window = 0;
  #prefix: string | undefined;
  #laterMail: string[] = [];
  /** Those of the last reply, if it had any. */
  #calls: ReplyCalls | undefined;

  constructor(private readonly setup: Setup) {
    this.#overhead = tokensIn(setup.system) + setup.tools.reduce((sum, tool) => sum + tokensOfTool(tool), 0);
  }

  async run(): Promise<string> {
    const { turn, model, conversation } = this.setup;
    const { maxSteps } = turn.runtime.settings;
    await this.#begin();
    for (let step = 1, wasted = 0; step <= maxSteps; step++) {
      if (this.#isNearlyFull() && !(await this.#shed())) await this.#summarise();
      const reply = await this.#askUntilAccepted();
      const { text, shortfall } = reply;
      wasted = isWasted(reply) ? wasted + 1 : 0;
      if (this.#calls) {
        await this.#calls.finish();
        const { mail, media, endsTurn } = this.#calls;
        if (endsTurn) return "";
        if (media.length > 0) await this.#shedOldMedia();
        if (mail) this.#laterMail.push(mail);
        if (mail) conversation.tell(mail);
      } else if (wasted > 0) {
        conversation.tell(
          `Your reply was cut short: ${shortfall?.cause}. Nothing was done. Make the call again, with simpler arguments.`,
        );
      } else if (shortfall && !text.trim()) {
        throw failure("setup", `${model.name} stopped before saying anything: ${shortfall.cause}.`);
      } else {
        turn.isReplyCut = shortfall !== undefined;
        return text;
      }
      if (wasted === MOST_WASTED_REPLIES)
        throw failure("setup", `${wasted} replies of ${model.name} in a row were cut short: ${shortfall?.cause}.`);
    }
    throw failure("step-limit", `Its turn reached ${maxSteps} steps (TROUPE_MAX_STEPS). Approve to let it go on.`);
  }

  async #begin(): Promise<void> {
    const { turn, model, conversation, firstPrompt } = this.setup;
    this.#window = await contextWindow(turn, model.name, this.#overhead);
    turn.room = Math.floor((this.#window - this.#overhead) * ROOM.share * CHARACTERS_A_TOKEN);
    if (isBoundElsewhere(conversation.messages, this.#prefixDigest)) await this.#rewrite();
    const recap = conversation.messages.length === 0 && turn.input.previous && (await recapFor(turn));
    conversation.tell(recap ? `${recap}\n\n${firstPrompt()}` : firstPrompt());
  }

  #prefixDigest = (): string => {
    const { model, system, tools } = this.setup;
    this.#prefix ??= digest(JSON.stringify([model.name, system, tools])).slice(0, 16);
    return this.#prefix;
  };

  #rewrite = (change?: (message: Message, position: number) => Message) =>
    this.setup.turn.change((context) => this.setup.conversation.rewrite(context, change));

  async #shedOldMedia(): Promise<void> {
    const { conversation } = this.setup;
    const places = conversation.messages.flatMap((message, position) => (hasMedia(message) ? position : []));
    const firstKept = places.at(-MEDIA_MESSAGES.kept) ?? 0;
    if (places.length > MEDIA_MESSAGES.most)
      await this.#rewrite((message, position) => (position < firstKept ? withoutMedia(message, MEDIA_SHED) : message));
  }

  /** Cuts old, large results, if that frees enough to be worth the provider's cache. Returns whether it did. */
  async #shed(): Promise<boolean> {
    const { turn, conversation } = this.setup;
    const replies = conversation.messages.flatMap(({ role }, position) => (role === "assistant" ? position : []));
    const firstFresh = replies.at(-FRESH_REPLIES) ?? 0;
    const change = (message: Message, position: number) => (position < firstFresh ? withoutBulk(message) : message);
    const left = conversation.messages.reduce(
      (sum, message, position) => sum + tokensOfMessage(change(message, position)),
      0,
    );
    if (this.#overhead + left > (COMPACT.full - COMPACT.worthIt) * this.#window) return false;
    await this.#rewrite(change);
    await turn.record({ kind: "note", text: "Old, large results were cut from the conversation, to make room." });
    return true;
  }

  /** What is told again after a summary. Of the mail that came during the turn, the summary has all but the last. */
  #mailInHand = () => [this.setup.firstPrompt(), ...this.#laterMail.slice(-1)].join("\n\n");

  #isNearlyFull(): boolean {
    const { tokens } = this.setup.conversation;
    if (this.#overhead + tokens <= COMPACT.full * this.#window) return false;
    return tokens - tokensIn(this.#mailInHand()) > COMPACT.worthIt * this.#window;
  }

  async #summarise(): Promise<void> {
    const { turn, model, conversation } = this.setup;
    const [unread, unseen] = [conversation.unreadResults(), conversation.latest.filter(hasMedia)];
    await compact(turn, model, this.#window, conversation);
    conversation.tell(
      paragraphs(
        "This turn began as follows. The summary says how far you have got since.",
        this.#mailInHand(),
        // A summary keeps little of a result, so the model would only ask for it again.
        unread && textFrame("results-of-your-last-calls", clipToBytes(unread, turn.room * 1.2)),
      ),
    );
    for (const message of unseen) conversation.append(message);
  }

  /** Mends the conversation for as long as the provider refuses it for a reason that can be mended. */
  async #askUntilAccepted(): Promise<Reply> {
    const { turn, conversation } = this.setup;
    const tried = { summary: false, withoutReasoning: false };
    while (true) {
      try {
        return await this.#ask();
      } catch (error) {
        const blamesMedia = error instanceof ContextOverflow ? tried.summary : mayBeAboutMedia(error);
        if (error instanceof StaleReasoning && !tried.withoutReasoning) {
          tried.withoutReasoning = true;
          await this.#rewrite();
        } else if (blamesMedia && conversation.messages.some(hasMedia)) {
          await this.#rewrite((message) =>
            withoutMedia(message, "could not be shown: your model's provider refused it."),
          );
        } else if (!(error instanceof ContextOverflow)) {
          throw error;
        } else if (!tried.summary && conversation.messages.length > 1) {
          tried.summary = true;
          await this.#summarise();
        } else {
          // The window is smaller than it was thought to be, and the mail alone is too much for it.
          turn.room = Math.floor(Math.min(turn.room, Buffer.byteLength(this.#mailInHand())) / 2);
          if (turn.room < ROOM.leastBytes || !conversation.retell(this.#mailInHand())) throw error;
        }
      }
    }
  }

  async #ask(): Promise<Reply> {
    const { turn, model, system, conversation, tools } = this.setup;
    const request = { system, messages: conversation.messages, tools, onText: (text: string) => turn.stream(text) };
    const reply = await callModel(turn, model, request, (context, it) => this.#keep(context, it));
    if (reply.shortfall?.kind === "overflow") throw new ContextOverflow(`${model.name} filled its context window.`);
    return reply;
  }

  /** Each commit waits for the disk, so a reply is stored together with whatever must be stored next. */
  async #keep(context: TeamContext, reply: Reply): Promise<void> {
    const { turn, conversation, callable } = this.setup;
    const { message, text, shortfall, calls } = reply;
    this.#calls = undefined;
    const [own, [call]] = [turn.input.turn, calls];
    if (text.trim()) await recordStep(context, own, { kind: "reply", text });
    if (shortfall)
      await recordStep(context, own, { kind: "note", text: `The reply was cut short: ${shortfall.cause}.` });
    // Nothing has come of it, and mail that is offered again must not be in the conversation twice.
    if (shortfall?.kind === "overflow" || (shortfall && !call && !text.trim() && !isWasted(reply))) return;
    bindReasoning(message, this.#prefixDigest);
    conversation.append(message);
    if (call) {
      this.#calls = new ReplyCalls(turn, conversation, callable, reply);
      return this.#calls.advance(context);
    }
    await conversation.save(context);
    if (!turn.processes.areRunning && (!shortfall || (text.trim() && !isWasted(reply)))) {
      turn.ended = await endTurn(context, own.id, { status: "completed", text, isCut: shortfall !== undefined });
    }
  }
}
