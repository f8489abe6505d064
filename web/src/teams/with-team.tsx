import type { ReactNode } from "react";
import { useRead } from "../api/queries.ts";
import { TeamContext } from "../api/team.ts";

/** For a part of a page that is about one team of several. */
export function WithTeam({ name, children }: { name: string; children: ReactNode }) {
  const { data: team } = useRead("team_get", { project_id: name });
  return team && <TeamContext value={team}>{children}</TeamContext>;
}
