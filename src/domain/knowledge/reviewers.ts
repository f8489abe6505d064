import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { coordinatorMayReview } from "../../core/vocabulary.ts";
import type { TeamContext } from "../kernel/context.ts";

/** Refuses the Coordinator a record, of any of these types, that the team keeps for its owner. */
export function checkReviewer({ team, actor }: TeamContext & { actor: Actor }, ...types: string[]): void {
  if (actor.role === "owner" || types.every((type) => coordinatorMayReview(team.reviewer, type))) return;
  const what = team.reviewer === "owner" ? "proposals and memory" : "architectural and scope decisions";
  throw new Refusal("forbidden", `In ${team.name} only the owner reviews ${what}. Leave it in the inbox.`);
}
