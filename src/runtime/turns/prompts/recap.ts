import { clipMiddle } from "../../../core/text.ts";
import { forgetBriefings } from "../../../domain/knowledge/context/retractions.ts";
import { journalRecap } from "../../../domain/turns/cli-conversations.ts";
import { situationOf } from "../../../domain/turns/situation.ts";
import type { Turn } from "../turn.ts";
import { recapPrompt } from "./member-prompts.ts";

/** What opens a conversation that was lost or reset. Empty for a member that has done nothing yet. */
export const recapFor = (turn: Turn) =>
  turn.change(async (scope) => {
    const journal = clipMiddle(await journalRecap(scope, turn.opening.turn), turn.room);
    if (!journal) return "";
    await forgetBriefings(scope, turn.actor.name, turn.opening.briefing.ids);
    return recapPrompt(journal, await situationOf(scope, turn.opening), turn.opening.briefing);
  });
