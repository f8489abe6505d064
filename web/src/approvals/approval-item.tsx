import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { call, request } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { conversationPath, teamPath } from "../api/team.ts";
import type { Approval } from "../api/types.ts";
import { MessageText } from "../thread/message-text.tsx";
import { Person } from "../ui/avatar.tsx";
import { State } from "../ui/badge.tsx";
import { Action, Button, ForOwner } from "../ui/button.tsx";
import { Diff } from "../ui/diff.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Time } from "../ui/format.tsx";
import { hostWords, summaryInWords } from "../ui/host-words.ts";
import { useKept } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Code, Markdown, visible } from "../ui/markdown.tsx";
import { noteDone } from "../ui/notes.ts";
import { Fold, Notice } from "../ui/page.tsx";
import { Refusal } from "../ui/refusal.tsx";

function Body({ approval: { kind, body, taskId, tool, summary } }: { approval: Approval }) {
  if (!body || (kind !== "action" && hostWords(summary).endsWith(body))) return null;
  if (/^(write|edit|delete)_file$/.test(tool ?? "")) return <Diff text={body} />;
  return kind === "action" || kind === "held" || taskId ? (
    <Code>{body}</Code>
  ) : (
    <div className="border-l-2 pl-3">
      <Markdown>{body}</Markdown>
    </div>
  );
}

function Lately({ team, topic }: { team: string; topic: string }) {
  const read = useRead("team_feed", { project_id: team, topic, latest: true, limit: 4 });
  return (
    <Loaded read={read}>
      {({ items }) =>
        items.map(({ id, from, text }) => (
          <div key={id} className="font-medium">
            <Person name={from} />
            <div className="ml-6.5 font-normal">
              <MessageText from={from} text={clip(text, 1000)} />
            </div>
          </div>
        ))
      }
    </Loaded>
  );
}

type Offered = Approval["actions"][number];

const DONE: Record<string, string> = {
  Approve: "Approved",
  Reject: "Rejected",
  Answer: "Answered",
  Dismiss: "Dismissed",
  Land: "Landed",
  Start: "Started",
};

const labelOf = ({ label, labelWithText }: Offered, text: string) => (text.trim() && labelWithText) || label;

/** The item leaves the list, so a note says what became of it. What has run cannot be undone, but a standing grant can. */
async function perform(approval: Approval, action: Offered, text: string): Promise<void> {
  const { name, operation, input, textArgument } = action;
  await request("POST", `/api/ops/${operation}`, {
    ...input,
    ...(textArgument && text.trim() && { [textArgument]: text.trim() }),
  });
  sessionStorage.removeItem(`reply ${approval.id}`);
  const label = labelOf(action, text);
  const revoke =
    name === "always" || name === "prefix" ? () => call("approval_revoke", { id: approval.id }) : undefined;
  noteDone(`${DONE[label] ?? `You chose "${label}"`}: ${visible(summaryInWords(approval))}`, revoke, "Revoke");
}

/** Shows the actions that the host offers. Once an answer is typed, sending it takes the place of approving. */
function Actions({ approval }: { approval: Approval }) {
  const { id, actions, graphId } = approval;
  const [text, setText] = useKept(`reply ${id}`, "", sessionStorage);
  const answer = actions.find(({ name }) => name === "answer");
  // On a task's item the words go with a retry, and are not posted to the thread as well.
  const isAnswering = answer !== undefined && text.trim() !== "" && !graphId;
  const sending = useChange((action: Offered) => perform(approval, action, text));
  const buttons = actions.filter(({ name }) => name !== "answer" && !(isAnswering && name === "approve"));
  return (
    <form
      className="contents"
      onSubmit={(event) => {
        event.preventDefault();
        if (isAnswering) sending.mutate(answer);
      }}
    >
      {actions.some(({ textArgument }) => textArgument) && (
        <TextArea
          bare
          rows={1}
          label={answer ? "Your answer" : "Comment"}
          placeholder={answer ? "Your answer…" : "Comment (optional)"}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      {sending.error && <Refusal error={sending.error} />}
      <div className="row justify-end">
        {buttons.map((action) => (
          <Action
            key={action.name}
            look={action.name === "approve" ? "primary" : undefined}
            run={() => perform(approval, action, text)}
            className="max-w-full"
          >
            <span className="truncate">{labelOf(action, text)}</span>
          </Action>
        ))}
        {isAnswering && (
          <Button type="submit" look="primary" pending={sending.isPending}>
            {answer.label}
          </Button>
        )}
      </div>
    </form>
  );
}

export function ApprovalItem({ approval }: { approval: Approval }) {
  const { id, team, kind, status, member, topic, warning, workspace, graphId, taskId, grant, comment, tool } = approval;
  const [showsThread, setShowsThread] = useState(false);
  return (
    <div className="grid grid-cols-1 gap-2.5">
      <div className="row">
        <State is={status === "pending" ? kind : status} />
        <Link to={teamPath(team)} search={{ topic: topic ?? "" }} className="meta hover:underline">
          {team}
          {topic && ` #${topic}`}
        </Link>
        <Time at={approval.createdAt} />
        {graphId && (
          <Link
            to={teamPath(team, `/graphs/${graphId}${kind === "review" ? "/review" : ""}`)}
            search={{ task: taskId ?? "" }}
            className="link ml-auto text-xs"
          >
            {kind === "review" ? "Review changes" : "Open the graph"}
          </Link>
        )}
        {member && (
          <Link to={conversationPath(team, member)} className="link ml-auto text-xs">
            {member}'s conversation
          </Link>
        )}
      </div>
      <p className="whitespace-pre-wrap font-medium">
        {tool === "run_command" ? `${member} wants to run a command` : visible(summaryInWords(approval))}
      </p>
      <Body approval={approval} />
      {workspace && <p className="meta">In {workspace}</p>}
      {warning && <Notice>{warning}</Notice>}
      {topic && kind !== "action" && (
        <Fold summary="What led to this" onToggle={() => setShowsThread(true)}>
          {showsThread && <Lately team={team} topic={topic} />}
        </Fold>
      )}
      {comment && <p className="text-muted">You said: {comment}</p>}
      {status === "pending" && (
        <ForOwner>
          <Actions approval={approval} />
        </ForOwner>
      )}
      {grant && (
        <Notice
          tone="plain"
          action={
            <Action done="Revoked. It will ask again." run={() => call("approval_revoke", { id })}>
              Revoke
            </Action>
          }
        >
          {grant === "always"
            ? `Always allowed${approval.patterns.length > 0 ? `: ${approval.patterns.join(", ")}` : "."}`
            : "Allowed once, and not used yet."}
        </Notice>
      )}
    </div>
  );
}
