import { frame } from "../../core/frame.ts";
import { clipMiddle } from "../../core/text.ts";
import type { MessageView } from "../../domain/bus/message-view.ts";
import { toolsFor } from "../../domain/invoke.ts";
import type { Turn } from "../turn.ts";
import type { Tool } from "./tool.ts";

/** Room for the longest message, and for any contract that a model could take in. */
const TEAM_RESULT_CHARACTERS = 200_000;

/** The model has just written the text, and would pay for it again on every later step. */
const receipt = ({ id, to, topic, held, delivery }: MessageView) => ({ id, to, topic, held, delivery });
const POSTING = new Set(["message_teammate", "answer_teammate"]);

async function callTeamTool(turn: Turn, name: string, input: unknown, signal: AbortSignal): Promise<string> {
  const value = await turn.call(name, input, signal);
  const framed = frame(name, POSTING.has(name) ? receipt(value as MessageView) : value);
  if (framed.length <= TEAM_RESULT_CHARACTERS) return framed;
  return `The result was too long and is cut. Ask for less.\n${frame(name, clipMiddle(JSON.stringify(value), TEAM_RESULT_CHARACTERS / 4))}`;
}

export const teamTools = (turn: Turn): Tool[] =>
  toolsFor(turn.actor).map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
    run: (input, signal) => callTeamTool(turn, name, input, signal),
  }));
