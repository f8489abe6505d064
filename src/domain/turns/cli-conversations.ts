import { clip } from "../../core/text.ts";
import type { CodingAgentName } from "../../core/vocabulary.ts";
import { pack, unpack } from "../../store/columns.ts";
import type { RunningTotals } from "../../store/tables/turns.ts";
import type { TurnRow } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

/** A member's conversation, as a coding CLI keeps it. */
export interface CliConversation {
  id: string;
  folder: string;
  instructed: string | null;
  totals: RunningTotals;
}

export async function findCliConversation(
  { tx, team }: TeamContext,
  conversation: string,
  backend: CodingAgentName,
): Promise<CliConversation | undefined> {
  const row = await tx
    .selectFrom("agent_sessions")
    .selectAll()
    .where("team_id", "=", team.id)
    .where("conversation", "=", conversation)
    .where("backend", "=", backend)
    .executeTakeFirst();
  return row && { id: row.session_id, folder: row.folder, instructed: row.instructed, totals: unpack(row.totals) };
}

export async function saveCliConversation(
  { tx, team }: TeamContext,
  conversation: string,
  backend: CodingAgentName,
  session: CliConversation,
) {
  const { id: session_id, folder, instructed, totals } = session;
  const state = { session_id, folder, instructed, totals: pack(totals) };
  await tx
    .insertInto("agent_sessions")
    .values({ team_id: team.id, conversation, backend, ...state })
    .onConflict((conflict) => conflict.columns(["team_id", "conversation", "backend"]).doUpdateSet(state))
    .execute();
}

const RECAP = { turns: 10, steps: 40, characters: 1500 };

/** The end of a member's journal, for a conversation that must start afresh. Empty if it has never said or done anything. */
export async function journalRecap({ tx, team }: TeamContext, turn: TurnRow): Promise<string> {
  const earlier = tx
    .selectFrom("turns")
    .select("id")
    .where("team_id", "=", team.id)
    .where("member", "=", turn.member)
    .where("conversation", "=", turn.conversation)
    .where("id", "<", turn.id)
    .where((eb) => eb.or([eb("status", "=", "completed"), eb("output_tokens", ">", 0)]))
    .orderBy("id", "desc")
    .limit(RECAP.turns);
  const steps = await tx
    .selectFrom("steps")
    .selectAll()
    .where("turn_id", "in", earlier)
    // The mail of a turn that did not finish is offered again, or has been skipped on purpose.
    .where((eb) => eb.or([eb("kind", "!=", "prompt"), eb("turn_id", "in", earlier.where("status", "=", "completed"))]))
    .orderBy("id", "desc")
    .limit(RECAP.steps)
    .execute();
  const lines = steps.map(({ kind, tool, input, status, text }) =>
    tool ? `You called ${tool} ${clip(input ?? "", 300)} (${status}).` : `${kind}: ${clip(text, RECAP.characters)}`,
  );
  return lines.reverse().join("\n");
}
