import type { ModelMessage, ToolModelMessage } from "ai";
import type { Scope } from "../../../domain/scope.ts";
import { pack, unpack } from "../../../store/columns.ts";
import type { ToolResult } from "../../turn.ts";

export const resultMessage = (call: { id: string; tool: string }, { failed, text }: ToolResult): ToolModelMessage => ({
  role: "tool",
  content: [
    {
      type: "tool-result",
      toolCallId: call.id,
      toolName: call.tool,
      output: { type: failed ? "error-text" : "text", value: text },
    },
  ],
});

/** Providers refuse a call that has no result. Calls run in order, so only the first one left can have started. */
function missingResults(messages: ModelMessage[]): ToolModelMessage[] {
  const at = messages.findLastIndex((message) => message.role !== "tool");
  const last = messages[at];
  if (last?.role !== "assistant" || typeof last.content === "string") return [];
  const unanswered = last.content.filter((part) => part.type === "tool-call").slice(messages.length - at - 1);
  return unanswered.map(({ toolCallId: id, toolName: tool }, index) => {
    const text =
      index === 0
        ? "The turn ended during this call. It may or may not have taken effect."
        : "Not run: the turn ended first.";
    return resultMessage({ id, tool }, { failed: true, text });
  });
}

/** A native member's conversation. It only grows at its end, until a summary replaces it. */
export class Conversation {
  private constructor(
    private readonly member: string,
    public messages: ModelMessage[],
    private saved: number,
  ) {}

  static async load({ tx, team }: Scope, member: string): Promise<Conversation> {
    const rows = await tx
      .selectFrom("conversation_entries")
      .select("message")
      .where("team_id", "=", team.id)
      .where("member", "=", member)
      .orderBy("position")
      .execute();
    const messages = rows.map((row) => unpack(row.message) as ModelMessage);
    return new Conversation(member, [...messages, ...missingResults(messages)], messages.length);
  }

  /** Not saved until the model has replied, so that mail which is offered again after a failed call is not there twice. */
  tell(text: string): void {
    this.messages.push({ role: "user", content: text });
  }

  async save({ tx, team }: Scope, message?: ModelMessage): Promise<void> {
    if (message) this.messages.push(message);
    const rows = this.messages.slice(this.saved).map((unsaved, index) => ({
      team_id: team.id,
      member: this.member,
      position: this.saved + index,
      message: pack<unknown>(unsaved),
    }));
    if (rows.length > 0) await tx.insertInto("conversation_entries").values(rows).execute();
    this.saved = this.messages.length;
  }

  async replace(scope: Scope, recap: string): Promise<void> {
    await scope.tx
      .deleteFrom("conversation_entries")
      .where("team_id", "=", scope.team.id)
      .where("member", "=", this.member)
      .execute();
    this.messages = [];
    this.saved = 0;
    await this.save(scope, { role: "user", content: recap });
  }
}
