import { clipMiddle } from "../../../core/text.ts";
import { forgetBriefings } from "../../../domain/knowledge/context/retractions.ts";
import { journalRecap } from "../../../domain/turns/cli-conversations.ts";
import { situationOf } from "../../../domain/turns/situation.ts";
import type { Turn } from "../turn.ts";
import { recapPrompt } from "./member-prompts.ts";

/** What opens a conversation that was lost or reset. Empty for a member that has done nothing yet. */
export const recapFor = (turn: Turn) =>
  turn.change(async (context) => {
    const journal = clipMiddle(await journalRecap(context, turn.input.turn), turn.room);
    if (!journal) return "";
    await forgetBriefings(context, turn.actor.name, turn.input.briefing.ids);
    return recapPrompt(journal, await situationOf(context, turn.input), turn.input, context.settings);
  });
