import type { Actor } from "../../core/actor.ts";
import { COORDINATOR, nameOf, OPERATOR, SCRIBE } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { nameKey, quote } from "../../core/text.ts";
import type { Provenance } from "../../core/vocabulary.ts";
import type { TeamContext } from "../kernel/context.ts";
import { anyMember, findMember } from "../teams/members.ts";

export interface Author {
  name: string;
  provenance: Provenance;
}

export const authorOf = (actor: Actor): Author => ({
  name: nameOf(actor),
  provenance: actor.role === "member" ? "run" : "human",
});

/** These names hold even before the team has members. */
const standingNames = [OPERATOR, COORDINATOR, SCRIBE];

/** The roster's spelling of a name. Imported records may be by somebody who was never on it. */
export const spellingOf = async (context: TeamContext, name: string) =>
  standingNames.find((standing) => nameKey(standing) === nameKey(name)) ??
  (await findMember(context, name))?.name ??
  name;

/** Whom a new record is filed under. The owner may name anybody; a member only itself. */
export async function agentFor(context: TeamContext & { actor: Actor }, given: string | undefined): Promise<string> {
  const own = nameOf(context.actor);
  if (given === undefined || nameKey(given) === nameKey(own)) return own;
  if (context.actor.role === "member")
    throw new Refusal("forbidden", `agent_name: you are ${own}, and cannot write as ${quote(given)}.`);
  return knownAgent(context, given);
}

export async function knownAgent(context: TeamContext, given: string): Promise<string> {
  const name = await spellingOf(context, given);
  return standingNames.includes(name) ? name : (await anyMember(context, name)).name;
}
