import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { createContext, useContext, useState } from "react";
import { readOptions } from "./queries.ts";
import type { Team } from "./types.ts";

// Where the user is, and what they may do there.

export const teamPath = (team: string, rest = "") => `/projects/${encodeURIComponent(team)}${rest}`;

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

export function usePathPart(name: string): string {
  const parts: Record<string, string> = useParams({ strict: false });
  return parts[name] ?? "";
}

/** State that belongs in the URL. */
export function useUrlState(name: string, fallback = ""): [string, (value: string) => void] {
  const navigate = useNavigate();
  const search: Record<string, string> = useSearch({ strict: false });
  const set = (value: string) =>
    void navigate({
      to: ".",
      replace: true,
      search: (old: object) => ({ ...old, [name]: value === fallback ? "" : value }),
    });
  return [search[name] || fallback, set];
}

/** State that outlasts a reload. */
export function useKept(key: string, fallback = "", storage = localStorage): [string, (value: string) => void] {
  const [changes, setChanges] = useState<Record<string, string>>({});
  function set(value: string) {
    storage.setItem(key, value);
    setChanges({ [key]: value });
  }
  return [changes[key] ?? storage.getItem(key) ?? fallback, set];
}

export const oneOf = <Choice extends string>(choices: readonly Choice[], value: string) =>
  choices.find((choice) => choice === value);
