import type { CodingAgentName } from "../../../core/vocabulary.ts";
import { notify } from "../../../domain/messaging/message-log.ts";
import {
  type CliConversation,
  findCliConversation,
  saveCliConversation,
} from "../../../domain/turns/cli-conversations.ts";
import { commandRules } from "../../tools/command-rules.ts";
import { nestedGuideList, repositoryGuide } from "../../tools/guides.ts";
import { listTools } from "../../tools/listing.ts";
import { connectProfileServers } from "../../tools/profile-servers.ts";
import { teamTools } from "../../tools/team.ts";
import { commandTools, outsideTools } from "../../tools/workspace.ts";
import { instructions } from "../../turns/prompts/member-prompts.ts";
import { recapFor } from "../../turns/prompts/recap.ts";
import type { Backend } from "../../turns/turn.ts";
import { runCli } from "./cli-run.ts";
import { ConversationGone } from "./coding-agent.ts";

const ON_COMMANDS = `
A command that is declined is waiting for the operator, or was refused: mail will say which. Do not try another way. For a server that must keep running, or more of the network, use the team's run_command.`;

/**
 * Claude Code lets a tool's result end its turn. Codex is interrupted, and its transcript says so. An ACP agent is left to finish,
 * since one that is cancelled need not report what its turn used.
 */
const ON_HANDING_ON = `

Once task_submit, task_blocked or an escalation has gone through, the host stops your turn. The call then shows as aborted, but it has taken effect.`;

/** A member whose turns a coding CLI runs: one process a turn, resuming the member's own conversation. */
export const codingMember =
  (backend: CodingAgentName): Backend =>
  async (turn) => {
    const { name, model } = turn.input.member;
    const { conversation } = turn.input.turn;
    const rules = await commandRules(turn);
    const guide = (repositoryGuide(turn) + (await nestedGuideList(turn))).trim();
    const ownRules = (rules && rules + ON_COMMANDS) + (backend === "codex" ? ON_HANDING_ON : "");
    const system = instructions(turn.input, guide, ownRules);
    const servers = await connectProfileServers(turn);

    async function attempt(session: CliConversation | undefined) {
      const mail = [...servers.problems, turn.firstPrompt()].join("\n\n");
      return runCli(backend, {
        turn,
        instructions: system,
        prompt: [!session && (await recapFor(turn)), mail].filter(Boolean).join("\n\n"),
        model,
        // A CLI refuses a call to a tool that it was not given, so it is given all.
        tools: listTools(turn, [...teamTools(turn), ...commandTools(turn), ...outsideTools(turn)], servers.tools),
        session,
        keepConversation: (kept) =>
          turn.updateConversation((context) => saveCliConversation(context, conversation, backend, kept)),
        newMail: () => turn.change((context) => turn.newMail(context)),
      });
    }

    try {
      return await attempt(await turn.change((context) => findCliConversation(context, conversation, backend)));
    } catch (error) {
      if (!(error instanceof ConversationGone)) throw error;
      const text = `${name}'s earlier conversation could not be resumed. It starts afresh, with a recap from its journal.`;
      await turn.change((context) => notify(context, { topic: turn.input.turn.topic, text }));
      return await attempt(undefined);
    } finally {
      await servers.close();
    }
  };
