import type { LucideIcon } from "lucide-react";
import {
  BookOpenIcon,
  CalendarClockIcon,
  ChartColumnIcon,
  InboxIcon,
  LayoutGridIcon,
  MessagesSquareIcon,
  SettingsIcon,
  SlidersHorizontalIcon,
  SquareKanbanIcon,
  UsersIcon,
  WorkflowIcon,
} from "lucide-react";
import { useEffect } from "react";
import { nameKey } from "../../../src/core/text.ts";
import { useAll } from "../api/queries.ts";
import { teamPath, useMayChange } from "../api/team.ts";
import { usePathPart } from "../ui/kept-state.ts";

export interface Place {
  label: string;
  to: string;
  icon: LucideIcon;
  /** Pressed after G. */
  key: string;
}

const teamPlaces: Place[] = [
  { label: "Thread", to: "", icon: MessagesSquareIcon, key: "t" },
  { label: "Tasks", to: "/tasks", icon: SquareKanbanIcon, key: "b" },
  { label: "Graphs", to: "/graphs", icon: WorkflowIcon, key: "g" },
  { label: "Agents", to: "/team", icon: UsersIcon, key: "r" },
  { label: "Team Memory", to: "/memories", icon: BookOpenIcon, key: "m" },
  { label: "Usage", to: "/usage", icon: ChartColumnIcon, key: "u" },
  { label: "Team settings", to: "/settings", icon: SlidersHorizontalIcon, key: "e" },
];

/** Where the sidebar, the palette and the shortcuts can go. Off a team's pages, the team is the one last visited. */
export function usePlaces() {
  const teams = useAll("team_list", { archived: true });
  const named = usePathPart("projectId");
  useEffect(() => {
    if (named) localStorage.setItem("team", named);
  }, [named]);
  const wanted = nameKey(named || localStorage.getItem("team") || "");
  const team =
    teams.find(({ id, name }) => id === wanted || nameKey(name) === wanted) ??
    teams.find(({ archivedAt }) => !archivedAt);
  const mayChange = useMayChange();
  const ofHost: Place[] = [
    { label: "Approvals", to: "/approvals", icon: InboxIcon, key: "a" },
    { label: "Teams", to: "/", icon: LayoutGridIcon, key: "h" },
    { label: "Scheduler", to: "/scheduler", icon: CalendarClockIcon, key: "c" },
    ...(mayChange ? [{ label: "Settings", to: "/settings", icon: SettingsIcon, key: "s" }] : []),
  ];
  const ofTeam = team ? teamPlaces.map((place) => ({ ...place, to: teamPath(team.name, place.to) })) : [];
  return { team, teams: teams.filter((other) => !other.archivedAt || other === team), ofHost, ofTeam };
}
