import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { executableOf, isInstalled } from "../../../core/executables.ts";
import { text } from "../../../core/fields.ts";
import { textFrame } from "../../../core/frame.ts";
import { clipMiddle } from "../../../core/text.ts";
import { codingAgents } from "../../../core/vocabulary.ts";
import { boundariesOf, boundariesText } from "../../../domain/knowledge/context/boundaries.ts";
import { repositoryGuide } from "../../tools/guides.ts";
import { teamTools } from "../../tools/team.ts";
import { defineTool, RESULT_CHARACTERS, type Tool } from "../../tools/tool.ts";
import { commandTools } from "../../tools/workspace.ts";
import { EarlyEnd } from "../../turns/early-end.ts";
import { guidePrompt } from "../../turns/prompts/member-prompts.ts";
import type { Turn } from "../../turns/turn.ts";

const delegateCoding = defineTool({
  name: "delegate_coding",
  description:
    "Hand one coding job to a coding CLI, with your permissions, and wait for its report. It knows only what `task` says.",
  input: z.object({ task: text, agent: z.enum(codingAgents).default("claude-code") }),
  async run({ turn }: { turn: Turn }, { task, agent }) {
    const { runCli } = await import("./cli-run.ts");
    const brief = `You are doing one job for ${turn.actor.name}, an AI agent. Nobody can answer questions. End with a short report of what you changed and what you could not do.`;
    const boundaries = await turn.change(boundariesOf);
    const assignment = {
      turn,
      instructions: `${brief}${guidePrompt(repositoryGuide(turn))}\n\n${boundariesText(boundaries)}`.trimEnd(),
      prompt: `The job:\n${textFrame("job", task)}`,
      model: null,
      tools: [...commandTools(turn), ...teamTools(turn).filter((tool) => tool.name === "decision_get")],
      session: undefined,
      keepConversation: async () => {},
    };
    try {
      const report = await turn.permit.withExtraSlot(turn.runtime.slots.clis, () => runCli(agent, assignment));
      return textFrame("report", clipMiddle(report, RESULT_CHARACTERS));
    } catch (error) {
      // The CLI's trouble is not the member's: it is told, and can do the job itself.
      throw error instanceof EarlyEnd
        ? new Refusal("conflict", `The job was not finished: ${error.message}`).because(error)
        : error;
    }
  },
});

export const hasCodingCli = ({ runtime: { settings } }: Turn) =>
  codingAgents.some((agent) => isInstalled(settings, executableOf(settings, agent)));

export const delegateTools = (turn: Turn): Tool[] =>
  turn.input.member.workspace && !turn.input.guest ? [delegateCoding({ turn })] : [];
