import { SECOND } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { confine } from "../../tools/workspace-paths.ts";
import type { CommandRequest } from "./codex-commands.ts";
import { approveCodexCommand, unwrapCommand } from "./codex-commands.ts";
import type { CliRun } from "./coding-agent.ts";

type Change = { path: string; diff: string; kind: { move_path?: string | null } };

type Item = { id: string; status?: string } & (
  | { type: "agentMessage"; text: string }
  | { type: "commandExecution"; command: string; aggregatedOutput: string | null; exitCode: number | null }
  | { type: "fileChange"; changes: Change[] }
  | { type: "contextCompaction" }
);

type TurnError = { message: string; codexErrorInfo: unknown; additionalDetails: string | null };
type Window = { usedPercent: number; resetsAt: number | null } | null;
type Total = { inputTokens: number; outputTokens: number; cachedInputTokens: number; cacheWriteInputTokens?: number };

export type Incoming =
  | { method: "item/started" | "item/completed"; params: { item: Item } }
  | { method: "item/agentMessage/delta"; params: { delta: string } }
  | { method: "thread/tokenUsage/updated"; params: { tokenUsage: { total: Total } } }
  | { method: "account/rateLimits/updated"; params: { rateLimits: { primary: Window; secondary: Window } } }
  | { method: "turn/completed"; params: { turn: { status: string; error: TurnError | null } } }
  | { method: "item/commandExecution/requestApproval"; params: CommandRequest }
  | { method: "item/fileChange/requestApproval"; params: { itemId: string } };

async function verdict(check: () => unknown): Promise<object> {
  try {
    await check();
    return { decision: "accept" };
  } catch (error) {
    if (error instanceof Refusal) return { decision: "decline" };
    throw error;
  }
}

/** Follows one turn's notifications and answers its requests. */
export class Follower {
  model = "";
  reply = "";
  resetsAt: number | undefined;
  readonly #changes = new Map<string, Change[]>();
  #complete: (failure: string | undefined) => void = () => {};
  readonly completed = new Promise<string | undefined>((resolve) => {
    this.#complete = resolve;
  });

  constructor(private readonly run: CliRun) {}

  receive({ method, params }: Incoming): Promise<object> | undefined {
    const { turn, recorder } = this.run;
    switch (method) {
      case "item/commandExecution/requestApproval":
        return verdict(() => approveCodexCommand(this.run, params));
      case "item/fileChange/requestApproval":
        return verdict(() => this.#checkChanges(params.itemId));
      case "item/started":
      case "item/completed":
        this.#record(params.item, method === "item/completed");
        break;
      case "item/agentMessage/delta":
        turn.stream(params.delta);
        break;
      case "thread/tokenUsage/updated": {
        const { total } = params.tokenUsage;
        recorder.recordUsage(this.model, {
          input: recorder.growthOf("input", total.inputTokens),
          output: recorder.growthOf("output", total.outputTokens),
          cacheRead: recorder.growthOf("cacheRead", total.cachedInputTokens),
          cacheWrite: recorder.growthOf("cacheWrite", total.cacheWriteInputTokens ?? 0),
        });
        break;
      }
      case "account/rateLimits/updated": {
        const spent = [params.rateLimits.primary, params.rateLimits.secondary].filter(
          (window) => window && window.usedPercent >= 100,
        );
        this.resetsAt =
          spent.length > 0 ? Math.max(...spent.map((window) => window?.resetsAt ?? 0)) * SECOND : undefined;
        break;
      }
      case "turn/completed": {
        const { status, error } = params.turn;
        const kind = typeof error?.codexErrorInfo === "string" ? `(${error.codexErrorInfo})` : "";
        this.#complete(
          status === "completed" ? undefined : [error?.message ?? status, error?.additionalDetails, kind].join(" "),
        );
      }
    }
    return undefined;
  }

  #checkChanges(itemId: string): void {
    const changes = this.#changes.get(itemId);
    if (!this.run.canEdit || !changes) throw new Refusal("forbidden", "This member may not edit.");
    for (const { path, kind } of changes)
      for (const file of [path, kind.move_path ?? path]) confine(this.run.place, file, "write");
  }

  #record(item: Item, done: boolean): void {
    const { recorder } = this.run;
    let text = item.status ?? "";
    if (item.type === "commandExecution") {
      recorder.recordCall(item.id, "exec_command", { command: unwrapCommand(item.command)?.trim() ?? item.command });
      text = item.aggregatedOutput ?? text;
    } else if (item.type === "fileChange") {
      this.#changes.set(item.id, item.changes);
      recorder.recordCall(item.id, "apply_patch", {
        path: item.changes.map(({ path }) => path).join(", "),
        changes: item.changes,
      });
    } else if (item.type === "agentMessage" && done) {
      this.reply = item.text;
      recorder.recordReply(item.text);
    } else if (item.type === "contextCompaction") {
      recorder.recordSummary();
    }
    // Words that came before a tool call were not the closing text.
    if (!done && /^(commandExecution|fileChange|mcpToolCall)$/.test(item.type)) this.reply = "";
    const exitCode = item.type === "commandExecution" ? item.exitCode : undefined;
    if (done) recorder.recordResult(item.id, { failed: item.status !== "completed", text }, exitCode);
  }
}
