import { Link } from "@tanstack/react-router";
import { ChevronDownIcon, ChevronRightIcon, PlusIcon, UsersIcon } from "lucide-react";
import { useState } from "react";
import { usePages, useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import { GiveGoal } from "../graphs/goal-dialog.tsx";
import { PullRequestLine } from "../review/pull-request.tsx";
import { NotificationsButton } from "../shell/notifications.tsx";
import { Contracts } from "../thread/contracts.tsx";
import { Feed } from "../thread/feed.tsx";
import { Escalations, Panel, Roster, Topics } from "../thread/panels.tsx";
import { PostBox } from "../thread/post-box.tsx";
import { State } from "../ui/badge.tsx";
import { Button, buttonClass, ForOwner } from "../ui/button.tsx";
import { Check } from "../ui/fields.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded, Paged } from "../ui/loaded.tsx";
import { Empty, Page } from "../ui/page.tsx";
import { AddMember } from "./member-dialogs.tsx";
import { NewTeamPage } from "./new-team-page.tsx";
import { Report } from "./report.tsx";
import { ArchiveTeam, PauseToggle } from "./team-actions.tsx";
import { WithTeam } from "./with-team.tsx";

function TeamCard() {
  const { team, project_id, path } = useTeam();
  const read = useRead("team_status", { project_id });
  const [isOpen, setOpen] = useState(false);
  const [posts, setPosts] = useState(0);
  const isStopped = read.data?.stopped.some(({ kind }) => kind === "team") ?? false;
  return (
    <li className="card grid grid-cols-1 gap-3 p-4">
      <div className="row justify-between">
        <div className="min-w-0">
          <h2 className="row font-semibold">
            <Link to={path("")} className="hover:underline">
              {team.name}
            </Link>
            {team.archivedAt && <State is="archived" />}
            {isStopped && <State is={read.data?.paused ? "paused" : "parked"} />}
          </h2>
          <p className="meta">{team.workspace ?? "No workspace"}</p>
        </div>
        <div className="row">
          <GiveGoal />
          <AddMember />
          <PauseToggle isStopped={isStopped} />
          <ArchiveTeam />
        </div>
      </div>
      <Loaded read={read}>
        {(status) => (
          <>
            <Escalations isBrief />
            <Report />
            {status.pullRequests.length > 0 && (
              <Panel title="Pull requests">
                {status.pullRequests.map((pullRequest) => (
                  <div key={pullRequest.graphId}>
                    <Link to={path(`/graphs/${pullRequest.graphId}`)} className="font-medium hover:underline">
                      {pullRequest.graph}
                    </Link>
                    <PullRequestLine pullRequest={pullRequest} />
                  </div>
                ))}
              </Panel>
            )}
            <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2">
              <Roster members={status.members} />
              <div className="grid grid-cols-1 content-start gap-4">
                <Topics topics={status.topics.slice(0, 4)} />
                <Contracts contracts={status.contracts.slice(0, 2)} />
              </div>
            </div>
            <Button
              look="quiet"
              className="-ml-2.5 justify-self-start"
              icon={isOpen ? ChevronDownIcon : ChevronRightIcon}
              aria-expanded={isOpen}
              onClick={() => setOpen(!isOpen)}
            >
              Live feed
            </Button>
            {isOpen && (
              <>
                <div className="flex h-80 flex-col rounded-md border">
                  <Feed filter={{}} posts={posts} />
                </div>
                <PostBox topics={status.topics} onPosted={() => setPosts(posts + 1)} />
              </>
            )}
          </>
        )}
      </Loaded>
    </li>
  );
}

export function TeamsPage() {
  const [archived, setArchived] = useUrlState("archived");
  const teams = usePages("team_list", { archived: archived !== "", limit: 20 });
  const all = useRead("team_list", { limit: 500, archived: true }).data?.items;
  if (useMayChange() && all?.length === 0) return <NewTeamPage isFirst />;
  const create = (
    <ForOwner>
      <Link to="/new" className={buttonClass()}>
        <PlusIcon size={15} /> New team
      </Link>
    </ForOwner>
  );
  return (
    <Page
      title="Teams"
      actions={
        <>
          {all?.some((team) => team.archivedAt) && (
            <Check
              label="Show archived"
              checked={archived !== ""}
              onChange={({ target }) => setArchived(target.checked ? "yes" : "")}
            />
          )}
          <NotificationsButton />
          {create}
        </>
      }
    >
      <Paged
        list={teams}
        className="grid grid-cols-1 gap-4"
        empty={<Empty icon={UsersIcon} title="No active teams" action={create} />}
      >
        {({ id, name }) => (
          <WithTeam key={id} name={name}>
            <TeamCard />
          </WithTeam>
        )}
      </Paged>
    </Page>
  );
}
