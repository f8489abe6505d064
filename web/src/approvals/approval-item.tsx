import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { call, request } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { conversationPath, teamPath } from "../api/team.ts";
import type { Approval } from "../api/types.ts";
import { Person } from "../ui/avatar.tsx";
import { State } from "../ui/badge.tsx";
import { Action, Button, complain, ForOwner } from "../ui/button.tsx";
import { Diff } from "../ui/diff.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Time } from "../ui/format.tsx";
import { useKept } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Code, Markdown, visible } from "../ui/markdown.tsx";
import { Fold, Notice } from "../ui/page.tsx";
import { withoutIds } from "../ui/references.tsx";

function Body({ approval: { kind, body, taskId, tool, summary } }: { approval: Approval }) {
  if (!body || (kind !== "action" && summary.endsWith(body))) return null;
  if (tool === "write_file" || tool === "edit_file") return <Diff text={body} />;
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
              <Markdown>{clip(text, 1000)}</Markdown>
            </div>
          </div>
        ))
      }
    </Loaded>
  );
}

type Offered = Approval["actions"][number];

const perform = ({ operation, input, textArgument }: Offered, text: string) =>
  request("POST", `/api/ops/${operation}`, {
    ...input,
    ...(textArgument && text.trim() && { [textArgument]: text.trim() }),
  });

/** Shows the actions that the host offers. Once an answer is typed, sending it takes the place of approving. */
function Actions({ approval: { id, actions, graphId } }: { approval: Approval }) {
  const [text, setText] = useKept(`reply ${id}`, "", sessionStorage);
  const answer = actions.find(({ name }) => name === "answer");
  // On a task's item the words go with a retry, and are not posted to the thread as well.
  const isAnswering = answer !== undefined && text.trim() !== "" && !graphId;
  const sending = useChange((action: Offered) => perform(action, text).catch(complain));
  const buttons = actions.filter(({ name }) => name !== "answer" && !(isAnswering && name === "approve"));
  return (
    <form
      className="contents"
      onSubmit={(event) => {
        event.preventDefault();
        if (isAnswering && !sending.isPending) sending.mutate(answer);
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
      <div className="row justify-end">
        {buttons.map((action) => (
          <Action
            key={action.name}
            look={action.name === "approve" ? "primary" : undefined}
            run={() => perform(action, text)}
            className="max-w-full"
          >
            <span className="truncate">{(text.trim() && action.labelWithText) || action.label}</span>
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
  const { id, team, kind, status, member, topic, summary, warning, workspace, graphId, taskId, grant, comment, tool } =
    approval;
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
        {tool === "run_command" ? `${member} wants to run a command` : visible(withoutIds(summary))}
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
        <Notice tone="plain" action={<Action run={() => call("approval_revoke", { id })}>Revoke</Action>}>
          {grant === "always"
            ? `Always allowed${approval.patterns.length > 0 ? `: ${approval.patterns.join(", ")}` : "."}`
            : "Allowed once, and not used yet."}
        </Notice>
      )}
    </div>
  );
}
