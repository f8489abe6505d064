import type { Span, Tracer } from "@opentelemetry/api";
import type { Logger } from "pino";
import type { MemberActor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import type { Media } from "../../core/media.ts";
import type { Semaphore } from "../../core/semaphore.ts";
import { blocksFor, blocksOf } from "../../domain/approvals/blocks.ts";
import { invoke, type OfferedTool } from "../../domain/invoke.ts";
import { assertActorActive, turnEnd } from "../../domain/kernel/active-actor.ts";
import { type Services, type TeamContext, teamTransaction } from "../../domain/kernel/context.ts";
import { Wait } from "../../domain/kernel/wait.ts";
import { enforceBudgets } from "../../domain/spend/budgets.ts";
import { findMember } from "../../domain/teams/members.ts";
import { requestApproval } from "../../domain/turns/action-gate.ts";
import { recordStep, type Step } from "../../domain/turns/journal.ts";
import { handOver } from "../../domain/turns/mail-handover.ts";
import type { TurnInput } from "../../domain/turns/turn-start.ts";
import { latestTurn } from "../../domain/turns/turns.ts";
import type { Action } from "../../store/tables/approvals.ts";
import type { Database, TurnRow } from "../../store/tables.ts";
import { BackgroundProcesses } from "../../workspace/commands/background.ts";
import type { Metrics } from "../telemetry/metrics.ts";
import { EarlyEnd } from "./early-end.ts";
import { mailPrompt } from "./prompts/mail-prompt.ts";
import { openingPrompt } from "./prompts/member-prompts.ts";
import type { TurnPermit } from "./turn-permit.ts";

export interface Runtime extends Services {
  log: Logger;
  metrics: Metrics;
  tracer: Tracer | undefined;
  /** It is stopping, and takes no more work. */
  isDraining: boolean;
  /** Where this host listens, for the coding CLIs that it starts. */
  url: string;
  slots: { turns: Semaphore; clis: Semaphore };
  /** What each running coding CLI may call, by the token that it was given. */
  turnTools: Map<string, TurnTools>;
}

export interface TurnTools {
  tools: OfferedTool[];
  onList(): void;
  call(name: string, input: unknown, signal: AbortSignal): Promise<ToolResult>;
}

export interface ToolOutput {
  text: string;
  /** What the model is to see beside the text. */
  media?: Media[];
  /** The member has handed its work on, and has nothing more to do or say. */
  endsTurn?: boolean;
}

export interface ToolResult extends ToolOutput {
  failed: boolean;
}

export const asOutput = (output: string | ToolOutput): ToolOutput =>
  typeof output === "string" ? { text: output } : output;

/** Runs a turn to its closing text. It throws `EarlyEnd` if it cannot, and returns only once all its work has stopped. */
export type Backend = (turn: Turn) => Promise<string>;

/** A running turn, as its backend and tools see it. */
export class Turn {
  readonly actor: MemberActor;
  /** Set by a backend that has recorded the turn's end together with its last step. */
  ended: TurnRow | undefined;
  /** Set by a backend whose closing text stopped at the model's output limit. */
  isReplyCut = false;
  /** The most bytes that one batch of mail may add. A backend that knows the model's window sets it. */
  room = Infinity;
  /** The same for the tool call that is running, which shares that room with the others of its reply. */
  resultRoom = Infinity;
  readonly processes = new BackgroundProcesses();

  constructor(
    readonly runtime: Runtime,
    readonly input: TurnInput & { /** As the journal has it. */ firstPrompt?: string },
    readonly signal: AbortSignal,
    readonly permit: TurnPermit,
    readonly span: Span | undefined,
  ) {
    const { team, member, turn } = input;
    this.actor = {
      role: "member",
      teamId: team.id,
      name: member.name,
      turnId: turn.id,
      topic: turn.topic,
      viaModel: true,
    };
  }

  /** A change that is refused if the turn has ended meanwhile. */
  change<T>(work: (context: TeamContext) => Promise<T>, readAhead?: (tx: Database) => Promise<unknown>): Promise<T> {
    const whileActive = (context: TeamContext) => assertActorActive(context, this.actor).then(() => work(context));
    return teamTransaction(this.runtime, this.actor.teamId, whileActive, (tx) =>
      Promise.all([turnEnd(tx, this.input.turn.id), readAhead?.(tx)]),
    );
  }

  /** A change to the member's conversation. A turn that has just ended may make one, until the next has begun. */
  updateConversation(work: (context: TeamContext) => Promise<unknown>): Promise<void> {
    const { id, member } = this.input.turn;
    return this.recordSpend(async (context) => {
      if ((await latestTurn(context, member))?.id === id) await work(context);
    });
  }

  /** A change that is made even if the turn has ended. It is for what the turn has spent. */
  recordSpend<T>(work: (context: TeamContext) => Promise<T>): Promise<T> {
    return teamTransaction(this.runtime, this.actor.teamId, work);
  }

  /** The prompt that opens the turn. It is built again only if its mail must be cut to the turn's room. */
  firstPrompt(): string {
    const whole = this.input.firstPrompt;
    return whole !== undefined && Buffer.byteLength(whole) <= this.room
      ? whole
      : openingPrompt(this.input, this.runtime.settings, this.room);
  }

  record(step: Step): Promise<string> {
    return this.change((context) => recordStep(context, this.input.turn, step));
  }

  /** Notes something amiss that does not stop the turn. Status shows it until the member's next turn. */
  async warn(text: string): Promise<void> {
    this.runtime.log.warn({ member: this.actor.name }, text);
    await this.record({ kind: "note", status: "failed", text });
  }

  /** Shows text to whoever is watching, as the model writes it. */
  stream(text: string): void {
    const { team_id: teamId, member, id: turnId } = this.input.turn;
    const { store, clock } = this.runtime;
    store.emitEphemeral({ teamId, type: "turn.text", data: { turnId, member, text }, at: clock.now() });
  }

  call(operation: string, input: unknown, signal = this.signal): Promise<unknown> {
    const whileWaiting = <T>(wait: () => Promise<T>) => this.permit.whileWaiting(wait);
    return invoke(this.runtime, { actor: this.actor, signal, whileWaiting }, operation, input);
  }

  /** Returns once the operator allows the action, and refuses otherwise. */
  async requireApproval(
    action: Omit<Action, "workspace">,
    doing: string,
    signal = this.signal,
    step?: string,
  ): Promise<void> {
    const { workspace } = this.input.member;
    const forTask = this.input.attemptContext?.node.id;
    const asked = await this.change((context) =>
      requestApproval(context, this.actor, { ...action, workspace, forTask }, doing, this.input.own.workspace, step),
    );
    const result =
      asked instanceof Wait
        ? await this.permit.whileWaiting(() => asked.finish(this.runtime, this.actor.teamId, signal))
        : asked;
    if (!result.allowed) throw new Refusal("forbidden", result.reason);
  }

  /** The prompt for mail that has arrived during the turn, if there is any. */
  async newMail(context: TeamContext): Promise<string | undefined> {
    // Mail needs a closing text on the thread, and a direct turn posts none.
    const handover = this.input.prompt ? undefined : await handOver(context, this.actor);
    const text = handover && mailPrompt(handover, this.room);
    if (text) await recordStep(context, this.input.turn, { kind: "prompt", text });
    return text;
  }

  /** What to end the turn with, keeping its mail, if it was paused or a budget has run out. */
  async suspension(context: TeamContext): Promise<EarlyEnd | undefined> {
    const { name } = this.actor;
    if (blocksFor(await blocksOf(context), name).some((block) => block.cause === "paused"))
      return new EarlyEnd({ status: "suspended", cause: "the operator paused it" });
    const isSpent = await enforceBudgets(context, (await findMember(context, name)) ?? this.input.member, "step");
    return isSpent ? new EarlyEnd({ status: "suspended", cause: "a budget was spent" }) : undefined;
  }

  async checkpoint(): Promise<void> {
    this.signal.throwIfAborted();
    const suspension = await this.change((context) => this.suspension(context));
    if (suspension) throw suspension;
  }
}
