import { connectModel } from "../../models/providers.ts";
import { commandRules } from "../../tools/command-rules.ts";
import { repositoryGuide } from "../../tools/guides.ts";
import { isOfferedIn, isShownTo, listTools, toolNamesIn } from "../../tools/listing.ts";
import { connectProfileServers } from "../../tools/profile-servers.ts";
import { teamTools } from "../../tools/team.ts";
import { outsideTools, workspaceTools } from "../../tools/workspace.ts";
import { EarlyEnd } from "../../turns/early-end.ts";
import { instructions } from "../../turns/prompts/member-prompts.ts";
import type { Backend } from "../../turns/turn.ts";
import { delegateTools, hasCodingCli } from "../coding/delegate.ts";
import { AgentLoop } from "./agent-loop.ts";
import { Conversation } from "./conversation.ts";
import { takeWarmConversation } from "./warm-conversations.ts";

export const native: Backend = async (turn) => {
  const { member } = turn.input;
  const model = await connectModel(member.model ?? "", turn.runtime.settings);
  const ownTools = [...teamTools(turn), ...workspaceTools(turn), ...outsideTools(turn)];
  const servers = await connectProfileServers(turn);
  try {
    const firstPrompt = () => [...servers.problems, turn.firstPrompt()].join("\n\n");
    const system = instructions(turn.input, repositoryGuide(turn), await commandRules(turn));
    const { warm, keep } = takeWarmConversation(turn);
    const conversation = warm ?? (await Conversation.load(turn.runtime.store.db, turn.input.turn));
    const named = new Set([...toolNamesIn(`${system}\n${turn.firstPrompt()}`), ...conversation.toolNames]);
    const delegates = delegateTools(turn);
    const offered = [...ownTools, ...(delegates.length > 0 && hasCodingCli(turn) ? delegates : [])];
    const tools = listTools(turn, offered.filter(isOfferedIn(turn.input)), servers.tools, isShownTo(turn.input, named));
    const callable = [...new Set([...tools, ...ownTools, ...delegates, ...servers.tools])];
    const text = await new AgentLoop({ turn, model, conversation, system, tools, callable, firstPrompt })
      .run()
      .catch(async (error) => {
        // Interrupted mail is not offered again, and the operator's next words will assume that it was read.
        const { reason } = turn.signal;
        if (reason instanceof EarlyEnd && reason.outcome.status === "interrupted")
          await turn.updateConversation((context) => conversation.save(context));
        throw error;
      });
    keep(conversation);
    return text;
  } finally {
    await servers.close();
  }
};
