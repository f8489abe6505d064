import { HOST } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import type { HostModelCall, TeamContext } from "../kernel/context.ts";
import { routeClosingText } from "../messaging/wake-rules.ts";
import { enforceBudgets } from "../spend/budgets.ts";
import type { Member } from "../teams/members.ts";
import type { TurnInput } from "./turn-start.ts";
import { openTurn } from "./turn-start.ts";
import { latestTurn } from "./turns.ts";

/**
 * A host turn is one question to a model on the host's own account, with no mail, tools or workspace. It is a turn, so that
 * it is journaled, charged and budgeted like any other.
 */
export async function beginHostTurn(
  context: TeamContext,
  { topic, backend, model }: HostModelCall,
): Promise<TurnInput | undefined> {
  const { team, now } = context;
  const member: Member = {
    team_id: team.id,
    key: HOST,
    name: HOST,
    role_id: null,
    peer: null,
    role_title: HOST,
    is_system: 1,
    created_at: now,
    retired_at: null,
    backend,
    model,
    permission: "safe",
    workspace: null,
    profile: null,
    profileName: null,
    budget: {},
    allowance: null,
    cursor: 0,
    shown: 0,
    failures: 0,
    revision: 1,
    ownBudget: {},
    own: { backend: null, model: null, permission: null },
  };
  const previous = await latestTurn(context, HOST);
  if (previous?.ended_at === null) throw new Refusal("busy", "The model is busy with another question for this team.");
  if (await enforceBudgets(context, member, "turn")) return undefined;
  return {
    turn: await openTurn(context, member, previous, topic, { mail: [], roster: "" }),
    previous,
    team,
    member,
    attemptContext: undefined,
    guest: undefined,
    prompt: undefined,
    own: member,
    profile: undefined,
    charter: "",
    skills: [],
    earlierTasks: [],
    roster: undefined,
    briefing: { boundaries: "", news: "", known: "", ids: [] },
    unfinished: undefined,
    mail: [],
    closing: routeClosingText([], []),
  };
}
