import { Link } from "@tanstack/react-router";
import { UsersIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useTeam } from "../api/team.ts";
import type { Member } from "../api/types.ts";
import { AddMember } from "../teams/member-dialogs.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Button, buttonClass, ForOwner } from "../ui/button.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Empty, Page } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { AgentDrawer } from "./agent-drawer.tsx";
import { KindBadge } from "./kind-badge.tsx";
import { SyncPanel } from "./sync-panel.tsx";

function Cards({ members }: { members: Member[] }) {
  if (members.length === 0)
    return (
      <Empty icon={UsersIcon} title="Nobody has retired">
        A member that you remove is kept here, with its name and history.
      </Empty>
    );
  return (
    <ul className="grid gap-3 sm:grid-cols-2 xl:grid-cols-3">
      {members.map((member) => (
        <li key={member.name} className="grid min-w-0">
          <Link
            to="."
            search={(old: object) => ({ ...old, agent: member.name })}
            className="card flex gap-3 p-4 hover:border-edge"
          >
            <Avatar name={member.name} size="large" />
            <span className="grid min-w-0 content-start">
              <span className="font-semibold">{member.name}</span>
              <span className="text-muted">{member.roleTitle}</span>
              <span className="row mt-2">
                <State is={member.status} />
                <KindBadge {...member} />
              </span>
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

export function AgentsPage() {
  const { team, path } = useTeam();
  const { members } = team;
  const [openName, setOpenName] = useUrlState("agent");
  const [sync, setSync] = useUrlState("sync");
  const open = members.find(({ name }) => name === openName);
  const cast = (
    <ForOwner>
      <Link to={path("/team/cast")} className={buttonClass("primary")}>
        Cast team
      </Link>
    </ForOwner>
  );
  const tab = (label: string, some: Member[]): [ReactNode, ReactNode] => [
    <>
      {label} <Badge>{some.length}</Badge>
    </>,
    <Cards key={label} members={some} />,
  ];
  const having = (status: string) => members.filter((member) => member.status === status);
  const actions = (
    <>
      <AddMember />
      {members.length > 0 && (
        <>
          <Button aria-expanded={sync !== ""} onClick={() => setSync(sync ? "" : "yes")}>
            {sync ? "Hide sync" : "Sync"}
          </Button>
          {cast}
        </>
      )}
    </>
  );
  return (
    <Page title="Agents" subtitle="The cast working on this project." width="wide" actions={actions}>
      {sync && <SyncPanel />}
      {members.length === 0 ? (
        <Empty
          icon={UsersIcon}
          title="No team yet"
          action={
            <>
              {cast}
              {team.workspace && (
                <ForOwner>
                  <Link to={path("/memories/import")} className={buttonClass()}>
                    Import .squad/
                  </Link>
                </ForOwner>
              )}
            </>
          }
        >
          Cast a team to get started. The wizard proposes roles, names and charters for you to review.
        </Empty>
      ) : (
        <UrlTabs
          name="show"
          label="Roster"
          tabs={{
            all: tab("All", [...having("active"), ...having("retired")]),
            active: tab("Active", having("active")),
            retired: tab("Retired", having("retired")),
          }}
        />
      )}
      {open && <AgentDrawer member={open} onClose={() => setOpenName("")} />}
    </Page>
  );
}
