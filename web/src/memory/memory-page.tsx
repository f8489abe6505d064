import { Link } from "@tanstack/react-router";
import { useTeam } from "../api/team.ts";
import { buttonClass, ForOwner } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { DecisionsTab } from "./decisions-tab.tsx";
import { MemoryTab } from "./memory-tab.tsx";
import { SessionsTab } from "./sessions-tab.tsx";

export function MemoryPage() {
  const { path } = useTeam();
  const actions = (
    <>
      <Link to={path("/memories/context")} className={buttonClass()}>
        What will an agent know?
      </Link>
      <ForOwner>
        <Link to={path("/memories/import")} className={buttonClass()}>
          Import and export
        </Link>
      </ForOwner>
    </>
  );
  return (
    <Page title="Team Memory" subtitle="Decisions and learnings the team has captured." actions={actions}>
      <UrlTabs
        label="Team Memory"
        tabs={{
          decisions: ["Decisions", <DecisionsTab key="decisions" />],
          memory: ["Agent Memory", <MemoryTab key="memory" />],
          sessions: ["Session history", <SessionsTab key="sessions" />],
        }}
      />
    </Page>
  );
}
