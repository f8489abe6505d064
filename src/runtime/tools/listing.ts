// Every tool that is described to a model is paid for at every step. So a seat is shown those that it mostly needs, and reaches
// the rest through one more. A tool that is not shown still runs if it is called by name.

import { codeOf, messageOf, Refusal, unlessRefused } from "../../core/errors.ts";
import { frame } from "../../core/frame.ts";
import { clip, parseJson } from "../../core/text.ts";
import type { TurnInput } from "../../domain/turns/turn-start.ts";
import { type Seat, seatOf } from "../turns/seat.ts";
import type { Turn } from "../turns/turn.ts";
import { readArguments, type Tool, toolNamed } from "./tool.ts";

const READING = ["read_file", "find_files", "search_files"];
const EDITING = ["write_file", "edit_file", "delegate_coding"];
const WRITING = [...EDITING, "move_file", "delete_file"];
const TALKING = ["message_teammate", "ask_teammate", "answer_teammate"];
const HANDING_IN = ["task_submit", "task_blocked"];

const usual: Record<Exclude<Seat, "guest">, string[]> = {
  member: [...TALKING, "propose_contract", "decide_contract", "memory_record", ...READING, ...EDITING, "run_command"],
  worker: [...HANDING_IN, "message_teammate", "ask_teammate", ...READING, ...WRITING, "run_command", "fetch_page"],
  reviewer: [...HANDING_IN, "ask_teammate", ...READING, "run_command"],
  coordinator: [...TALKING, ...READING],
  scribe: ["decision_inbox_submit"],
};

/** A tool that the instructions or the conversation name is shown too. It then stays, so a provider's cache is lost once at most. */
export function isShownTo(turnInput: TurnInput, named: Set<string>): (tool: Tool) => boolean {
  const seat = seatOf(turnInput);
  return ({ name }) => seat === "guest" || named.has(name) || usual[seat].includes(name);
}

/** In a review, or a task that changes no files, the tools that write would only refuse. */
export const isOfferedIn =
  ({ attemptContext }: TurnInput) =>
  ({ name }: Tool) =>
    (attemptContext?.mayEdit ?? true) || !WRITING.includes(name);

/** The words in a text that could be tools' names. */
export const toolNamesIn = (text: string) => text.match(/\b[a-z]{1,20}(?:_[a-z]{1,20}){1,2}\b/g) ?? [];

export const MORE_TOOLS = "more_tools";

/** OpenAI's chat protocol takes 128 tools, and a member has up to 48 of its own. */
const MOST_FROM_SERVERS = 79;

const describe = ({ description, inputSchema: schema }: Tool) => frame("tool", { description, schema });

function moreTools(turn: Turn, rest: Tool[], shown: Tool[]): Tool {
  const inputSchema: Tool["inputSchema"] = {
    type: "object",
    properties: { tool: { type: "string", enum: rest.map(({ name }) => name) }, arguments_json: { type: "string" } },
  };
  const start: Tool["start"] = async (context, given, signal) => {
    const { tool: name, arguments_json: input } = Object(readArguments(turn, given, inputSchema));
    if (!name)
      return { text: frame("tools", Object.fromEntries(rest.map((it) => [it.name, clip(it.description, 200)]))) };
    const tool = toolNamed([...rest, ...shown], String(name));
    if (!input) return { text: describe(tool) };
    // With its schema in hand, a model that guessed the arguments needs no third try.
    function withSchema(error: unknown): never {
      throw codeOf(error) === "invalid"
        ? new Refusal("invalid", `${messageOf(error).replace(/ Arguments: [\w, ]+\.$/, "")}\n${describe(tool)}`)
        : error;
    }
    const begun = await tool.start(context, input, signal).catch(withSchema);
    return typeof begun === "function" ? () => begun().catch(withSchema) : begun;
  };
  return {
    name: MORE_TOOLS,
    description: "Call another tool. Without arguments_json this gives its schema, and without tool what each is for.",
    inputSchema,
    start,
  };
}

/** The tools to describe to a model. `fromServers` are those of its profile's MCP servers. */
export function listTools(
  turn: Turn,
  own: Tool[],
  fromServers: Tool[],
  isShown: (tool: Tool) => boolean = () => true,
): Tool[] {
  const shown = [...own.filter(isShown), ...fromServers.slice(0, MOST_FROM_SERVERS)];
  const rest = [...own.filter((tool) => !isShown(tool)), ...fromServers.slice(MOST_FROM_SERVERS)];
  return rest.length > 0 ? [...shown, moreTools(turn, rest, shown)] : shown;
}

/** A call as the journal should have it: as that of the tool that it reaches. */
export function asJournaled({ tool, input }: { tool: string; input: unknown }): { tool: string; input: unknown } {
  const { tool: inner, arguments_json: given } = Object(input);
  if (tool !== MORE_TOOLS || typeof inner !== "string" || !given) return { tool, input };
  return {
    tool: inner,
    input: typeof given === "string" ? (unlessRefused(() => parseJson(given, "")) ?? given) : given,
  };
}
