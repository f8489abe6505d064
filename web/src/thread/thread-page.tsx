import { useNavigate } from "@tanstack/react-router";
import { PanelRightIcon } from "lucide-react";
import { useState } from "react";
import { nameKey } from "../../../src/core/text.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";
import { GiveGoal } from "../graphs/goal-dialog.tsx";
import { PauseToggle } from "../teams/team-actions.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Select } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Page } from "../ui/page.tsx";
import { ContractDrawer, Contracts } from "./contracts.tsx";
import { Feed } from "./feed.tsx";
import { Escalations, Roster, Stoppages, Topics } from "./panels.tsx";
import { PostBox } from "./post-box.tsx";
import { ReadAloud } from "./read-aloud.tsx";

export function ThreadPage() {
  const { team, project_id } = useTeam();
  const status = useRead("team_status", { project_id }).data;
  const [topic, setTopic] = useUrlState("topic");
  const [member, setMember] = useUrlState("member");
  const [query, setQuery] = useUrlState("q");
  const [contract] = useUrlState("contract");
  const navigate = useNavigate();
  const [posts, setPosts] = useState(0);
  const forget = (names: string[]) =>
    void navigate({
      to: ".",
      replace: true,
      search: (old: object) => ({ ...old, ...Object.fromEntries(names.map((name) => [name, ""])) }),
    });

  /** Drops whichever filters would hide the post. */
  function show(post: Message): void {
    const hiding = {
      q: true,
      topic: nameKey(topic) !== nameKey(post.topic),
      member: member !== post.from && member !== post.to,
    };
    forget(Object.entries(hiding).flatMap(([name, hides]) => (hides ? name : [])));
    setPosts(posts + 1);
  }
  const [showsDetails, setShowsDetails] = useState(false);
  const filter = { topic, member, query };
  const topics = status?.topics ?? [];
  const details = status && (
    <>
      <Escalations />
      <Stoppages stopped={status.stopped} />
      <Roster members={status.members} />
      <Contracts contracts={status.contracts} />
      <Topics topics={topics.slice(0, 20)} />
    </>
  );
  return (
    <Page
      title={team.name}
      width="full"
      actions={
        <>
          <GiveGoal />

          <PauseToggle isStopped={status?.stopped.some(({ kind }) => kind === "team") ?? false} />
          <Button className="xl:hidden" icon={PanelRightIcon} onClick={() => setShowsDetails(true)}>
            Details {Boolean(status?.pendingApprovals) && <Badge tone="warn">{status?.pendingApprovals}</Badge>}
          </Button>
        </>
      }
    >
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          <div className="flex gap-2 border-b px-4 py-2 md:px-6">
            <SearchBox label="Search" className="flex-1" value={query} onSearch={setQuery} />
            <Select
              bare
              label="Filter by topic"
              className="w-24 sm:w-40"
              none="Topics"
              value={topic}
              onChoose={setTopic}
              choices={[...new Set([...topics.map(({ name }) => name), topic])].filter(Boolean)}
            />
            <Select
              bare
              label="Filter by member"
              className="w-24 sm:w-40"
              none="Anyone"
              value={member}
              onChoose={setMember}
              choices={["operator", ...team.members.map(({ name }) => name)]}
            />
            <ReadAloud filter={filter} />
          </div>
          <Feed key={JSON.stringify(filter)} filter={filter} posts={posts} />
          <div className="border-t px-4 py-3 empty:hidden md:px-6">
            <PostBox topics={topics} topic={topic} onPosted={show} />
          </div>
        </div>
        <aside
          aria-label="Team details"
          className="grid w-80 shrink-0 grid-cols-1 content-start gap-6 overflow-y-auto border-l p-4 max-xl:hidden"
        >
          {details}
        </aside>
      </div>
      {showsDetails && (
        <Dialog title="Details" shape="drawer" onClose={() => setShowsDetails(false)}>
          {details}
        </Dialog>
      )}
      {contract && <ContractDrawer key={contract} id={contract} onClose={() => forget(["contract", "version"])} />}
    </Page>
  );
}
