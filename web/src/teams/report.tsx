import { Link } from "@tanstack/react-router";
import { plural } from "../../../src/core/text.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { spendInWords } from "../review/result.tsx";
import type { Tone } from "../ui/badge.tsx";
import { Badge } from "../ui/badge.tsx";
import { Action } from "../ui/button.tsx";
import { Time } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { visible } from "../ui/markdown.tsx";

type Entry = OutputOf<"team_report">["finished"][number];

const SHOWN = 4;

function Entries({
  title,
  tone,
  entries,
  to,
}: {
  title: string;
  tone: Tone;
  entries: Entry[];
  to(entry: Entry): string;
}) {
  if (entries.length === 0) return null;
  return (
    <div className="grid grid-cols-1 items-start gap-x-3 gap-y-1 sm:grid-cols-[6.5rem_minmax(0,1fr)]">
      <span>
        <Badge tone={tone}>{title}</Badge>
      </span>
      <ul aria-label={title} className="grid grid-cols-1 gap-1">
        {entries.slice(0, SHOWN).map((entry) => (
          <li key={entry.id + entry.text}>
            <Link to={to(entry)} className="line-clamp-2 hover:underline">
              {visible(hostWords(entry.text))}
            </Link>
          </li>
        ))}
        {entries.length > SHOWN && <li className="meta">and {entries.length - SHOWN} more</li>}
      </ul>
    </div>
  );
}

/** What has happened since the operator last looked. What waits in the inbox is shown beside it, where it can be acted on. */
export function Report() {
  const { project_id, path } = useTeam();
  const report = useRead("team_report", { project_id }).data;
  if (!report) return null;
  const { since, until, finished, running, proposals, failed, spend } = report;
  const waiting = report.waiting.filter(({ approvalId }) => !approvalId);
  const toGraph =
    (page: string) =>
    ({ graphId, kind }: Entry) =>
      path(graphId ? `/graphs/${graphId}${page}` : kind === "task" ? "/tasks" : "");
  const hasNews = finished.length > 0 || spend.turns > 0;
  return (
    <div className="grid grid-cols-1 gap-2 rounded-md bg-side p-3">
      <div className="row justify-between">
        <h3 className="meta font-medium">
          Since <Time at={since} />: {hasNews ? spendInWords(spend) : "nothing has finished, and nothing was spent"}
        </h3>
        {hasNews && (
          <Action look="quiet" className="!h-6" run={() => call("team_report_seen", { project_id, until })}>
            Mark as read
          </Action>
        )}
      </div>
      <Entries title="Stopped" tone="warn" entries={waiting} to={toGraph("")} />
      <Entries title="Failed" tone="bad" entries={failed} to={toGraph("")} />
      <Entries title="Finished" tone="good" entries={finished} to={toGraph("/review")} />
      <Entries title="Running" tone="accent" entries={running} to={toGraph("")} />
      {proposals > 0 && (
        <Link to={path("/memories")} className="hover:underline">
          {plural(proposals, "proposed decision")} to review
        </Link>
      )}
    </div>
  );
}
