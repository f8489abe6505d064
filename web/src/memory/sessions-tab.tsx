import { PlusIcon, TargetIcon } from "lucide-react";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { ItemOf } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";
import { Action } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import type { Fields } from "../ui/edits.ts";
import { Excerpt } from "../ui/excerpt.tsx";
import { Input, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Section } from "../ui/page.tsx";
import { RECORD } from "./record.tsx";

type Session = ItemOf<"session_list">;

const SessionFields = () => (
  <>
    <Input label="Focus" name="focus_area" required />
    <Input label="Active issues" name="active_issues" hint="With commas between." />
    <TextArea label="Summary" name="summary" />
  </>
);

const sessionFields = ({ focusArea, activeIssues, summary }: Session): Fields => ({
  focus_area: focusArea,
  active_issues: activeIssues.join(", "),
  summary: summary ?? "",
});

/** A session that nobody named is named by a program, with an id or the time. */
const isNamed = (sessionId: string) => !/^(cast_\w{15}|\d{4}-\d\d-\d\dT[\d:.]+Z?)$/.test(sessionId);

const sessionIn = ({ text }: Values) => ({
  focus_area: text("focus_area"),
  active_issues: text("active_issues"),
  summary: text("summary"),
});

export function SessionsTab() {
  const { project_id } = useTeam();
  const list = usePages("session_list", { project_id });
  const start = (
    <FormButton
      button={{ icon: PlusIcon, children: "Start session" }}
      title="Start a work session"
      description="Every member is told the focus. This ends the session that is open."
      submit="Start session"
      onSubmit={(values) =>
        call("session_start", {
          project_id,
          session_id: values.given("session_id") ?? new Date().toISOString().slice(0, 19),
          ...sessionIn(values),
        })
      }
    >
      <SessionFields />
      <Input label="Session ID" name="session_id" placeholder="Optional, such as sprint-12" />
    </FormButton>
  );
  return (
    <Section title="Work sessions" caption="What the team is focused on, now and before." actions={start}>
      <Paged
        list={list}
        empty={
          <Empty icon={TargetIcon} title="No sessions yet">
            Start one to tell every member what matters now.
          </Empty>
        }
      >
        {(session) => {
          const { id, sessionId: session_id, focusArea, summary, activeIssues, startedAt, endedAt } = session;
          const about = { project_id, session_id, expected_revision: session.revision };
          return (
            <li key={id} className={RECORD}>
              <div className="row">
                <h3 className="font-semibold">{focusArea}</h3>
                {!endedAt && <Badge tone="good">Current</Badge>}
              </div>
              <p className="meta">
                {isNamed(session_id) && `${session_id} · `}Started <Time at={startedAt} />
                {endedAt && (
                  <>
                    {" "}
                    · Ended <Time at={endedAt} />
                  </>
                )}
              </p>
              {summary && <Excerpt>{summary}</Excerpt>}
              {activeIssues.length > 0 && (
                <p className="row">
                  <span className="meta">Active issues</span>
                  {activeIssues.map((issue) => (
                    <span key={issue} className="rounded bg-wash px-1.5 text-xs leading-5">
                      {issue}
                    </span>
                  ))}
                </p>
              )}
              {!endedAt && (
                <div className="row empty:hidden">
                  <FormButton
                    button={{ children: "Update" }}
                    title="Update the session"
                    submit="Save"
                    draft={`session ${id}`}
                    saved={sessionFields(session)}
                    onSubmit={(values) => call("session_update", { ...about, ...values.edited(sessionIn(values)) })}
                  >
                    <SessionFields />
                  </FormButton>
                  <Action
                    revision={session.revision}
                    done={`Ended "${focusArea}".`}
                    run={() => call("session_update", { ...about, end: true })}
                  >
                    End session
                  </Action>
                </div>
              )}
            </li>
          );
        }}
      </Paged>
    </Section>
  );
}
