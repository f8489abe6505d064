import { Link } from "@tanstack/react-router";
import { UserMinusIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Activity, Status } from "../api/types.ts";
import { ApprovalItem } from "../approvals/approval-item.tsx";
import { RemoveMember } from "../teams/member-dialogs.tsx";
import { MemberLink } from "../teams/member-link.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { hostWords, summaryInWords } from "../ui/host-words.ts";
import { visible } from "../ui/markdown.tsx";
import { Meter } from "../ui/page.tsx";

export const Panel = ({ title, children }: { title: string; children: ReactNode }) => (
  <div className="grid min-w-0 grid-cols-1 content-start gap-2">
    <h3 className="meta font-medium">{title}</h3>
    {children}
  </div>
);

function RosterRow({ name, roleTitle, isSystem, state, waitingOn, detail, warning }: Activity) {
  return (
    <li className="group flex items-start gap-2.5">
      <Avatar name={name} />
      <div className="grid min-w-0 flex-1 grid-cols-1">
        <div className="flex flex-wrap items-center gap-x-1">
          <MemberLink
            name={name}
            className="mr-auto min-w-0 flex-1 basis-20 truncate font-medium leading-5 hover:underline"
          />
          {!isSystem && (
            <RemoveMember
              name={name}
              button={{
                look: "quiet",
                icon: UserMinusIcon,
                "aria-label": `Remove ${name}`,
                className: "!h-5 !px-1 focus:opacity-100 group-hover:opacity-100 pointer-fine:opacity-0",
              }}
            />
          )}
          {state === "waiting" ? (
            <Badge tone="warn">Waits on {waitingOn === "operator" ? "you" : clip(waitingOn ?? "", 16)}</Badge>
          ) : (
            <State is={state} />
          )}
        </div>
        <p className={`meta ${state === "working" ? "line-clamp-2" : "line-clamp-6"}`}>
          {detail ? hostWords(detail) : isSystem ? "System agent" : roleTitle}
        </p>
        {warning && <p className="text-warn text-xs">{hostWords(warning)}</p>}
      </div>
    </li>
  );
}

export const Roster = ({ members }: { members: Activity[] }) => (
  <Panel title="Members">
    {members.length > 0 ? (
      <ul className="grid grid-cols-1 gap-2.5">
        {members.map((member) => (
          <RosterRow key={member.name} {...member} />
        ))}
      </ul>
    ) : (
      <p className="text-muted">None yet.</p>
    )}
  </Panel>
);

export function Topics({ topics }: { topics: Status["topics"] }) {
  const { path } = useTeam();
  return (
    <Panel title="Topics">
      {topics.length === 0 && <p className="text-muted">None yet.</p>}
      {topics.map(({ name, status, exchanges, budget, detail }) => (
        <div key={name} className="grid grid-cols-1 gap-1">
          <div className="flex items-center gap-2">
            <Link to={path("")} search={{ topic: name }} className="truncate hover:underline">
              #{name}
            </Link>
            {status !== "open" && <State is={status} />}
            <span className="meta ml-auto whitespace-nowrap tabular-nums" title="Exchanges since the last progress">
              {exchanges} of {budget}
            </span>
          </div>
          <Meter label={`${exchanges} of ${budget} exchanges used`} value={exchanges} of={budget} />
          {detail && <p className="meta">{detail}</p>}
        </div>
      ))}
    </Panel>
  );
}

/** What is stopped and has no item in the inbox. Members and topics say so in their own panels. */
export function Stoppages({ stopped }: { stopped: Status["stopped"] }) {
  const { path } = useTeam();
  const shown = stopped.filter(({ kind, approvalId }) => !approvalId && kind !== "member" && kind !== "topic");
  if (shown.length === 0) return null;
  return (
    <Panel title="Stopped">
      {shown.slice(0, 10).map(({ kind, name, text }) => (
        <p key={text} className="meta">
          {hostWords(text)}{" "}
          {(kind === "graph" || kind === "task") && (
            <Link to={path(kind === "graph" ? `/graphs/${name}` : "/graphs")} className="link">
              Open
            </Link>
          )}
        </p>
      ))}
    </Panel>
  );
}

const ITEM = "touch rounded-md border px-3 py-2 text-left";

/** What this team has parked for the operator. Each opens in full, and work that is ready opens its review. */
export function Escalations({ isBrief = false }) {
  const { project_id, path } = useTeam();
  const items = useRead("approval_list", { project_id }).data?.items ?? [];
  const [openId, setOpenId] = useState<string>();
  const open = items.find(({ id }) => id === openId);
  const shown = items.slice(0, isBrief ? 2 : 5);
  if (items.length === 0) return null;
  return (
    <Panel title="Needs you">
      {shown.map(({ id, kind, summary, graphId }) => {
        const words = <span className="line-clamp-3">{visible(summaryInWords({ kind, summary }))}</span>;
        return kind === "review" ? (
          <Link
            key={id}
            to={path(`/graphs/${graphId}/review`)}
            className={`${ITEM} border-accent/30 bg-accent/5 hover:bg-accent/10`}
          >
            {words}
          </Link>
        ) : (
          <button
            key={id}
            type="button"
            className={`${ITEM} border-warn/30 bg-warn/5 hover:bg-warn/10`}
            onClick={() => setOpenId(id)}
          >
            {words}
          </button>
        );
      })}
      {items.length > shown.length && (
        <Link to="/approvals" className="link text-xs">
          See all in Approvals
        </Link>
      )}
      {open && (
        <Dialog title="Needs you" shape="wide" onClose={() => setOpenId(undefined)}>
          <ApprovalItem approval={open} />
        </Dialog>
      )}
    </Panel>
  );
}
