import { COORDINATOR, SCRIBE } from "../../core/actor.ts";
import type { Settings } from "../../core/settings.ts";
import { rootOf } from "../../domain/tasks/graphs/graph-repository.ts";
import type { TurnInput } from "../../domain/turns/turn-start.ts";
import { layoutOf, placeIn } from "../../workspace/checkouts/layout.ts";
import { type Place, sharedPlace } from "../../workspace/commands/place.ts";
import { gitFoldersAt } from "../../workspace/git/git-folders.ts";

/** What a member is there to do in a turn. It decides what the member is told, and which tools it is shown. */
export type Seat = "member" | "worker" | "reviewer" | "coordinator" | "scribe" | "guest";

export function seatOf({ member, guest, attemptContext }: TurnInput): Seat {
  if (guest) return "guest";
  if (attemptContext) return attemptContext.attempt.kind === "review" ? "reviewer" : "worker";
  return member.name === COORDINATOR ? "coordinator" : member.name === SCRIBE ? "scribe" : "member";
}

/** Where a member's commands run. It is looked up for each, since a command can change what a path leads to. */
export function placeOf({ member, attemptContext }: TurnInput, settings: Settings): Place {
  const worktree = attemptContext?.attempt.worktree;
  if (!worktree) return sharedPlace(settings, member.workspace ?? "");
  return placeIn(layoutOf(worktree), attemptContext.graph.prefix, gitFoldersAt(rootOf(attemptContext.graph)));
}
