import type { CodingAgentName } from "../../../core/vocabulary.ts";
import { notify } from "../../../domain/bus/log.ts";
import { forgetBriefings } from "../../../domain/knowledge/context/retracting.ts";
import { journalRecap, type Session, saveSession, sessionOf } from "../../../domain/turns/sessions.ts";
import { situationOf } from "../../../domain/turns/situation.ts";
import { instructions, openingPrompt, recapPrompt } from "../../prompts.ts";
import { commandRules } from "../../tools/command-rules.ts";
import { connectProfileServers } from "../../tools/profile-servers.ts";
import { teamTools } from "../../tools/team.ts";
import { commandTools, repositoryGuide } from "../../tools/workspace.ts";
import type { Backend, Turn } from "../../turn.ts";
import { SessionGone } from "./agent.ts";
import { runJob } from "./job.ts";

const ON_COMMANDS = `
A command that is declined is waiting for the operator, or was refused: mail will say which. Do not try another way. For more of the network, use the team's run_command.`;

const recapFor = (turn: Turn) =>
  turn.change(async (scope) => {
    const journal = await journalRecap(scope, turn.opening.turn);
    await forgetBriefings(scope, turn.actor.name, turn.opening.briefing.ids);
    return journal && recapPrompt(journal, await situationOf(scope, turn.opening), turn.opening.briefing);
  });

/** A member whose turns a coding CLI runs: one process a turn, resuming the member's own conversation. */
export const codingMember =
  (backend: CodingAgentName): Backend =>
  async (turn) => {
    const { name, model } = turn.opening.member;
    const { conversation } = turn.opening.turn;
    const rules = await commandRules(turn);
    const system = instructions(turn.opening, repositoryGuide(turn), rules && rules + ON_COMMANDS);
    const servers = await connectProfileServers(turn);

    async function attempt(session: Session | undefined) {
      const mail = [...servers.problems, openingPrompt(turn.opening)].join("\n\n");
      return runJob(backend, {
        turn,
        instructions: system,
        prompt: [!session && (await recapFor(turn)), mail].filter(Boolean).join("\n\n"),
        model,
        tools: [...teamTools(turn), ...commandTools(turn), ...servers.tools],
        session,
        keepSession: (kept) => turn.wrapUp((scope) => saveSession(scope, conversation, backend, kept)),
        newMail: () => turn.change((scope) => turn.newMail(scope)),
      });
    }

    try {
      for (const text of servers.problems) await turn.record({ kind: "prompt", text });
      return await attempt(await turn.change((scope) => sessionOf(scope, conversation, backend)));
    } catch (error) {
      if (!(error instanceof SessionGone)) throw error;
      const text = `${name}'s earlier conversation could not be resumed. It starts afresh, with a recap from its journal.`;
      await turn.change((scope) => notify(scope, { topic: turn.opening.turn.topic, text }));
      return await attempt(undefined);
    } finally {
      await servers.close();
    }
  };
