import { isImage, type Media } from "../../../core/media.ts";
import { clip, quote } from "../../../core/text.ts";
import type { TeamContext } from "../../../domain/kernel/context.ts";
import { pack, unpack } from "../../../store/columns.ts";
import { insertRows, prepared } from "../../../store/prepared.ts";
import type { Database, TurnRow } from "../../../store/tables.ts";
import { toolNamesIn } from "../../tools/listing.ts";
import type { ToolResult } from "../../turns/turn.ts";
import type { Message } from "./reply-stream.ts";
import { tokensOfMessage } from "./shedding.ts";
import { replayable, withoutSignatures } from "./signed-thoughts.ts";

export const userMessage = (text: string): Message => ({ role: "user", content: [{ type: "text", text }] });

export const resultMessage = (call: { id: string; tool: string }, { failed, text }: ToolResult): Message => ({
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

/** Not every protocol lets a tool's result hold a picture, so those of a reply follow its results. */
export const mediaMessage = (media: Media[]): Message => ({
  role: "user",
  content: media.flatMap(({ name, mediaType, base64: data }) => [
    { type: "text", text: `From your call: ${quote(name)}` } as const,
    { type: "file", mediaType, data, ...(!isImage(mediaType) && { filename: "document.pdf" }) } as const,
  ]),
});

/** Providers refuse a call that has no result. Calls run in order, so only the first one left can have started. */
function missingResults(messages: Message[]): Message[] {
  const at = messages.findLastIndex((message) => message.role !== "tool");
  const last = messages[at];
  if (last?.role !== "assistant") return [];
  const unanswered = last.content.filter((part) => part.type === "tool-call").slice(messages.length - at - 1);
  return unanswered.map(({ toolCallId: id, toolName: tool }, index) => {
    const text =
      index === 0
        ? "The turn ended during this call. It may or may not have taken effect."
        : "Not run: the turn ended first.";
    return resultMessage({ id, tool }, { failed: true, text });
  });
}

const entriesOf = prepared((db, teamId: string, key: string) =>
  db
    .selectFrom("conversation_entries")
    .select(["position", "message"])
    .where("team_id", "=", teamId)
    .where("conversation", "=", key)
    .orderBy("position"),
);

/** A native member's conversation. It only grows at its end, until a summary replaces it. */
export class Conversation {
  messages: Message[] = [];
  /** An estimate, kept up as it grows. */
  tokens = 0;
  /** Those of the tools that it has called, and the words in its mail that may be. */
  readonly toolNames = new Set<string>();
  #saved = 0;

  private constructor(private readonly key: string) {}

  static async load(db: Database, { team_id, conversation: key }: TurnRow): Promise<Conversation> {
    const conversation = new Conversation(key);
    for (const { message } of await entriesOf(db, team_id, key)) conversation.#add(unpack(message) as Message, message);
    conversation.#saved = conversation.messages.length;
    for (const message of missingResults(conversation.messages)) conversation.#add(message);
    return conversation;
  }

  /** Not saved until the model has replied, so that mail which is offered again after a failed call is not there twice. */
  tell(text: string): void {
    this.#add(userMessage(text));
  }

  /** It is stored by the next `save`. */
  append(message: Message): void {
    this.#add(message);
  }

  /** Takes the place of what it has been told since it was last saved. False if there is no such thing. */
  retell(text: string): boolean {
    const at = Math.max(this.#saved, this.messages.findLastIndex(({ role }) => role !== "user") + 1);
    const told = this.messages.splice(at);
    if (told.length === 0) return false;
    for (const message of told) this.tokens -= tokensOfMessage(message);
    this.tell(text);
    return true;
  }

  /** The model's last reply, and what it has not seen yet. */
  get latest(): Message[] {
    return this.messages.slice(this.messages.findLastIndex(({ role }) => role === "assistant"));
  }

  /** The results that the model has asked for and not seen yet. */
  unreadResults(): string {
    const inputs = new Map<string, unknown>();
    const results = [];
    for (const part of this.latest.flatMap((message) => (message.role === "system" ? [] : [...message.content]))) {
      if (part.type === "tool-call") inputs.set(part.toolCallId, part.input);
      if (part.type !== "tool-result") continue;
      const input = clip(JSON.stringify(inputs.get(part.toolCallId) ?? {}), 300);
      results.push(`${part.toolName}(${input}) gave:\n${Object(part.output).value}`);
    }
    return results.join("\n\n");
  }

  async save({ tx, team }: TeamContext, message?: Message): Promise<void> {
    if (message) this.#add(message);
    const rows = this.messages.slice(this.#saved).map((unsaved, index) => ({
      team_id: team.id,
      conversation: this.key,
      position: this.#saved + index,
      message: pack<unknown>(unsaved),
    }));
    await insertRows(tx, "conversation_entries", rows);
    this.#saved = this.messages.length;
  }

  async replace(context: TeamContext, recap: string): Promise<void> {
    await context.tx
      .deleteFrom("conversation_entries")
      .where("team_id", "=", context.team.id)
      .where("conversation", "=", this.key)
      .execute();
    [this.messages, this.tokens, this.#saved] = [[], 0, 0];
    await this.save(context, userMessage(recap));
  }

  /**
   * Changes its messages, which voids the reasoning that was signed over them. Each stored one is read again, since an erasure may
   * have changed it since it was loaded.
   */
  async rewrite(
    { tx, team }: TeamContext,
    change: (message: Message, position: number) => Message = (it) => it,
  ): Promise<void> {
    const entries = tx
      .updateTable("conversation_entries")
      .where("team_id", "=", team.id)
      .where("conversation", "=", this.key);
    for (const { position, message: before } of await entriesOf(tx, team.id, this.key)) {
      const message = pack<unknown>(withoutSignatures(change(unpack(before) as Message, position)));
      if (message !== before) await entries.set({ message }).where("position", "=", position).execute();
    }
    this.messages = this.messages.map((message, position) => withoutSignatures(change(message, position)));
    this.tokens = this.messages.reduce((sum, message) => sum + tokensOfMessage(message), 0);
  }

  #add(message: Message, json?: string): void {
    this.messages.push(replayable(message));
    this.tokens += tokensOfMessage(message, json);
    if (message.role !== "user" && message.role !== "assistant") return;
    for (const part of message.content) {
      if (part.type === "tool-call") this.toolNames.add(part.toolName);
      if (part.type === "text" && message.role === "user")
        for (const name of toolNamesIn(part.text)) this.toolNames.add(name);
    }
  }
}
