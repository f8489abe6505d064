import { useAll, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Approval } from "../api/types.ts";
import { PauseToggle } from "../teams/team-actions.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Notice } from "../ui/page.tsx";
import { ApprovalItem } from "./approval-item.tsx";

interface WaitingProps {
  /** Whose stops and requests belong on this page. Whatever stops the whole team always does. */
  members: string[];
  only?(approval: Approval): boolean;
}

/** What holds up the subject of a page, to be settled on that page. */
export function WaitingOnYou({ members, only = () => true }: WaitingProps) {
  const { project_id } = useTeam();
  const stops = (useRead("team_status", { project_id }).data?.stopped ?? []).filter(
    ({ kind, name }) => kind === "team" || (kind === "member" && members.includes(name)),
  );
  const items = useAll("approval_list", { project_id }).filter(
    (item) =>
      stops.some(({ approvalId }) => approvalId === item.id) || (members.includes(item.member ?? "") && only(item)),
  );
  const unlisted = stops.filter(({ approvalId }) => !approvalId);
  if (items.length + unlisted.length === 0) return null;
  return (
    <section aria-label="Waiting for you" className="grid grid-cols-1 gap-3">
      {unlisted.map(({ kind, name, text }) => (
        <Notice key={name + text} action={<PauseToggle isStopped member={kind === "member" ? name : undefined} />}>
          {hostWords(text)}
        </Notice>
      ))}
      {items.map((item) => (
        <div key={item.id} className="card border-warn/40 p-4">
          <ApprovalItem approval={item} />
        </div>
      ))}
    </section>
  );
}
