import type { InputOf } from "../../../src/domain/all-operations.ts";
import { useTeam } from "../api/team.ts";
import type { ItemOf } from "../api/types.ts";
import { useKeptJson } from "../ui/kept-state.ts";

/** What the user has chosen in the first step. It is kept for the tab's lifetime, so going back loses nothing. */
export interface Brief {
  mode: "free_text" | "scenario" | "analysis";
  goal: string;
  size: string;
  scenario: string;
  roles: string[];
  universe: string;
  /** For a team that has members: the model is to ignore them, and not add to them. */
  startsOver?: boolean;
  /** The last proposal, and the request that made it. */
  proposed?: { id: string; request: string };
}

const BLANK: Brief = { mode: "free_text", goal: "", size: "", scenario: "", roles: [], universe: "" };

export function useBrief() {
  const [brief, keep] = useKeptJson(`cast ${useTeam().project_id}`, BLANK, sessionStorage);
  return {
    brief,
    edit: (change: Partial<Brief>) => keep((now) => ({ ...now, ...change })),
    clear: () => keep(() => BLANK),
  };
}

/** A template whose roles were changed is an explicit choice of roles. */
export function requestFor(
  { mode, goal, size, scenario, roles, universe, startsOver }: Brief,
  scenarios: ItemOf<"catalog_list_scenarios">[],
  hasMembers: boolean,
): InputOf<"team_cast"> {
  if (mode !== "scenario")
    return {
      mode,
      universe,
      intent: hasMembers ? (startsOver ? "recast" : "augment") : undefined,
      role_ids: roles,
      team_size: Number(size) || undefined,
      goal: mode === "free_text" ? goal : undefined,
    };
  const standard = scenarios.find(({ id }) => id === scenario)?.roleIds ?? [];
  const isStandard = standard.toSorted().join() === roles.toSorted().join();
  return isStandard ? { mode, universe, scenario_id: scenario } : { mode: "manual", universe, role_ids: roles };
}
