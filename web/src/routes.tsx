import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  type RouteComponent,
} from "@tanstack/react-router";
import { AgentsPage } from "./agents/agents-page.tsx";
import { ApprovalsPage } from "./approvals/approvals-page.tsx";
import { CastingPage } from "./casting/casting-page.tsx";
import { ConversationPage } from "./conversation/conversation-page.tsx";
import { GraphEditorPage } from "./graphs/graph-editor-page.tsx";
import { GraphPage } from "./graphs/graph-page.tsx";
import { GraphsPage } from "./graphs/graphs-page.tsx";
import { ContextPage } from "./memory/context-page.tsx";
import { ImportPage } from "./memory/import-page.tsx";
import { MemoryPage } from "./memory/memory-page.tsx";
import { SchedulerPage } from "./scheduler/scheduler-page.tsx";
import { SettingsPage } from "./settings/settings-page.tsx";
import { TeamSettingsPage } from "./settings/team-settings-page.tsx";
import { Gate, TeamFrame } from "./shell/frames.tsx";
import { BoardPage } from "./tasks/board-page.tsx";
import { NewTeamPage } from "./teams/new-team-page.tsx";
import { TeamsPage } from "./teams/teams-page.tsx";
import { ThreadPage } from "./thread/thread-page.tsx";
import { Mishap } from "./ui/mishap.tsx";
import { UsagePage } from "./usage/usage-page.tsx";

const hostPages: Record<string, RouteComponent> = {
  "/": TeamsPage,
  new: NewTeamPage,
  approvals: ApprovalsPage,
  scheduler: SchedulerPage,
  settings: SettingsPage,
};

const teamPages: Record<string, RouteComponent> = {
  "/": ThreadPage,
  "members/$member": ConversationPage,
  tasks: BoardPage,
  graphs: GraphsPage,
  "graphs/new": GraphEditorPage,
  "graphs/$graphId": GraphPage,
  "graphs/$graphId/review": lazyRouteComponent(() => import("./review/review-page.tsx"), "ReviewPage"),
  "graphs/$graphId/edit": GraphEditorPage,
  team: AgentsPage,
  "team/cast": CastingPage,
  memories: MemoryPage,
  "memories/context": ContextPage,
  "memories/import": ImportPage,
  usage: UsagePage,
  settings: TeamSettingsPage,
};

const root = createRootRoute({ component: Gate });
const team = createRoute({ getParentRoute: () => root, path: "projects/$projectId", component: TeamFrame });

export const router = createRouter({
  routeTree: root.addChildren([
    ...Object.entries(hostPages).map(([path, component]) =>
      createRoute({ getParentRoute: () => root, path, component }),
    ),
    team.addChildren(
      Object.entries(teamPages).map(([path, component]) =>
        createRoute({ getParentRoute: () => team, path, component }),
      ),
    ),
  ]),
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: (search) =>
    `?${new URLSearchParams(Object.entries(search).filter(([, value]) => value))}`.replace(/^\?$/, ""),
  defaultNotFoundComponent: () => <Mishap title="There is no such page" />,
  defaultErrorComponent: ({ error }) => <Mishap title="This page could not be shown" detail={String(error)} />,
});
