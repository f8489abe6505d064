import type { CliConversation } from "../../../domain/turns/cli-conversations.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Turn } from "../../turns/turn.ts";

/** What a coding CLI is asked to do: one prompt, in one process. */
export interface Assignment {
  turn: Turn;
  instructions: string;
  prompt: string;
  model: string | null;
  tools: Tool[];
  /** The conversation to resume. */
  session: CliConversation | undefined;
  keepConversation(session: CliConversation): Promise<void>;
  /** Text to add to a tool's result. */
  newMail?(): Promise<string | undefined>;
}
