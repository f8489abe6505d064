import { useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { readOptions } from "./queries.ts";
import type { Team } from "./types.ts";

export const teamPath = (team: string, rest = "") => `/projects/${encodeURIComponent(team)}${rest}`;

export const conversationPath = (team: string, member: string) =>
  teamPath(team, `/members/${encodeURIComponent(member)}`);

export const TeamContext = createContext<Team | undefined>(undefined);

/** The team of the page, with the argument that names it and the way to link within it. */
export function useTeam() {
  const team = useContext(TeamContext);
  if (!team) throw new Error("This page needs a team.");
  const active = team.members.filter(({ status }) => status === "active");
  return { team, active, project_id: team.id, path: (rest: string) => teamPath(team.name, rest) };
}

/** A viewer changes nothing, and nobody changes an archived team. */
export function useMayChange(): boolean {
  const { data } = useQuery({ ...readOptions("caller_get", {}), staleTime: Infinity });
  const team = useContext(TeamContext);
  return data?.role === "owner" && !team?.archivedAt;
}
