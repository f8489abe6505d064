import type { Tokens } from "../../../core/models/list-prices.ts";
import { clipMiddle } from "../../../core/text.ts";
import { forgetBriefings } from "../../../domain/knowledge/context/retractions.ts";
import type { Usage } from "../../../domain/spend/ledger.ts";
import { charge, recordUsage } from "../../../domain/spend/ledger.ts";
import { commandSettingsOf } from "../../../domain/teams/command-settings.ts";
import type { CliConversation } from "../../../domain/turns/cli-conversations.ts";
import { finishStep } from "../../../domain/turns/journal.ts";
import type { RunningTotals } from "../../../store/tables/turns.ts";
import { secretValues } from "../../../workspace/commands/environment.ts";
import { redactor } from "../../../workspace/commands/redaction.ts";
import { priced } from "../../models/prices.ts";
import { RESULT_CHARACTERS } from "../../tools/tool.ts";
import type { ToolResult } from "../../turns/turn.ts";
import type { Assignment } from "./assignment.ts";

/**
 * Takes down what a coding CLI reports, in the journal and ledger that native members use. Reports come as events, so
 * each is queued and written in order. If one cannot be, or the member must stop, the job is ended.
 */
export class CliRunRecorder {
  #queue = Promise.resolve();
  #session: CliConversation | undefined;
  #summarised = false;
  readonly #calls = new Map<string, string>();
  /** What has been charged on estimate, until the CLI says what it really cost. */
  readonly #estimate = { dollars: 0, unpriced: [] as Usage[] };

  constructor(
    private readonly assignment: Assignment,
    private readonly end: (reason: unknown) => void,
  ) {
    this.#session = assignment.session;
  }

  /** Set by an agent that must be told to stop, so that it does not ask its model for a closing text. */
  onFinish: (() => Promise<unknown>) | undefined;
  /** The member has handed its work on. */
  isFinished = false;

  async finish(): Promise<void> {
    this.isFinished = true;
    await this.onFinish?.();
  }

  /** Resolves once everything reported so far is written. */
  flushed(): Promise<void> {
    return this.#queue;
  }

  recordStart(id: string, folder: string): void {
    if (id === this.#session?.id) return;
    this.#session = { id, folder, instructed: null, totals: {} };
    this.#keep({});
  }

  recordInstructions(hash: string): void {
    this.#keep({ instructed: this.#summarised ? null : hash });
  }

  recordReply(text: string): void {
    if (text.trim()) this.#write(() => this.assignment.turn.record({ kind: "reply", text }));
  }

  recordCall(id: string, tool: string, input: unknown): void {
    this.#write(async () => {
      if (!this.#calls.has(id))
        this.#calls.set(id, await this.assignment.turn.record({ kind: "tool", status: "started", tool, input }));
    });
  }

  /** The journal's step for a call that has been recorded, once it is written. */
  async stepOf(id: string): Promise<string | undefined> {
    await this.flushed();
    return this.#calls.get(id);
  }

  /** A command's result opens with its exit code, as a native member's does. */
  recordResult(id: string, { failed, text: output }: ToolResult, exitCode?: unknown): void {
    const text =
      typeof exitCode === "number" && !output.startsWith("Exit code ") ? `Exit code ${exitCode}.\n${output}` : output;
    const { turn } = this.assignment;
    this.#write(async () => {
      const step = this.#calls.get(id);
      if (!step) return;
      // An ACP agent runs commands in its own shell, with the values that the team passes on from the host.
      const blank = redactor(secretValues(commandSettingsOf(turn.input.team).env, turn.runtime.settings.env));
      await turn.change((context) =>
        finishStep(context, turn.input.turn, step, { failed, text: clipMiddle(blank(text), RESULT_CHARACTERS) }),
      );
      await turn.checkpoint();
    });
  }

  /** Between tool calls is where a pause or a spent budget stops a CLI. */
  checkpoint(): Promise<void> {
    this.#write(() => this.assignment.turn.checkpoint());
    return this.flushed();
  }

  /** Charges tokens at the list price. With none, a budget is kept meanwhile at the price of `standIn`, if that is given. */
  recordUsage(model: string, tokens: Tokens, standIn?: string): void {
    const { turn } = this.assignment;
    this.#write(() =>
      turn.recordSpend(async (context) => {
        const priceAt = async (name: string) => (await priced(context.tx, name, tokens)).dollars;
        const dollars = (await priceAt(model)) ?? (standIn ? await priceAt(standIn) : null);
        this.#estimate.dollars += dollars ?? 0;
        if (dollars === null) this.#estimate.unpriced.push({ ...tokens, model, dollars });
        await recordUsage(context, turn.input.turn, { ...tokens, model, dollars: dollars ?? 0 });
      }),
    );
  }

  /** Replaces the estimates with the CLI's own figure, which runs over its whole conversation. */
  recordTotalCost(total: number): void {
    const { turn } = this.assignment;
    const dollars = this.growthOf("dollars", total);
    this.#write(async () => {
      await turn.recordSpend((context) =>
        charge(context, turn.input.turn, { dollars: dollars - this.#estimate.dollars }),
      );
      Object.assign(this.#estimate, { dollars: 0, unpriced: [] });
    });
  }

  /** How much a running total has grown since it was last seen. One that has fallen has started again. */
  growthOf(name: keyof RunningTotals, total: number): number {
    const before = this.#session?.totals[name] ?? 0;
    if (total !== before) this.#keep({ totals: { ...this.#session?.totals, [name]: total } });
    if (name === "context" && total < before) this.recordSummary();
    return total < before ? total : total - before;
  }

  /** Instructions and memory that came in a prompt may not have survived, so the next turn sends them again. */
  recordSummary(): void {
    const { turn } = this.assignment;
    this.#write(() => turn.updateConversation((context) => forgetBriefings(context, turn.actor.name)));
    this.#summarised = true;
    this.#keep({ instructed: null });
  }

  /** Tokens that nobody has put a price on by now are unknown, not free. */
  async close(): Promise<void> {
    const { turn } = this.assignment;
    await this.flushed();
    const { unpriced } = this.#estimate;
    if (unpriced.length > 0) await turn.recordSpend((context) => charge(context, turn.input.turn, {}, unpriced));
  }

  #keep(change: Partial<CliConversation>): void {
    if (!this.#session) return;
    const session = { ...this.#session, ...change };
    this.#session = session;
    this.#write(() => this.assignment.keepConversation(session));
  }

  #write(work: () => Promise<unknown>): void {
    this.#queue = this.#queue.then(work).then(() => {}, this.end);
  }
}
