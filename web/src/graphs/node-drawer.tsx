import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { withoutExcerptNote } from "../../../src/core/excerpt-note.ts";
import type { Resolution } from "../../../src/core/vocabulary.ts";
import { resolutions } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { usePages, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Graph, Task } from "../api/types.ts";
import { MemberLink } from "../teams/member-link.tsx";
import { State } from "../ui/badge.tsx";
import { Dialog, FormButton } from "../ui/dialog.tsx";
import { Changes } from "../ui/diff.tsx";
import { Input, TextArea } from "../ui/fields.tsx";
import { inWords, Time } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Loaded, Paged, ROWS } from "../ui/loaded.tsx";
import { Code, Markdown } from "../ui/markdown.tsx";
import { Facts, Fold, Notice } from "../ui/page.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { WholeOutput } from "./whole-output.tsx";

/** A running node is shown by the stage of its attempt. */
export const nodeState = ({ status, attempts = [], waitingOn }: Task) =>
  (status === "in_progress" && waitingOn && "held_up") ||
  (status === "in_progress" && attempts.findLast(({ kind }) => kind === "work")?.status) ||
  status;

const choices: Record<Resolution, string> = {
  retry: "The task goes on in its worktree, with the work that is there.",
  restart: "The task begins afresh in a new worktree, and its member is told so. The old worktree is kept.",
  accept: "The worktree is taken as it stands. It must still pass its check and its review.",
  fail: "The attempt is stopped, and later tasks wait. Its worktree is kept.",
  skip: "Later tasks go on without this one.",
};

function Resolutions({ node }: { node: Task }) {
  const { project_id } = useTeam();
  const { status } = node;
  const isStuck = status === "failed" || nodeState(node) === "uncertain";
  const offered = {
    retry: isStuck || status === "in_progress",
    restart: isStuck || status === "in_progress",
    accept: isStuck,
    fail: status === "in_progress",
    skip: status !== "completed" && status !== "skipped",
  };
  return (
    <div className="row empty:hidden">
      {resolutions
        .filter((resolution) => offered[resolution])
        .map((resolution) => (
          <FormButton
            key={resolution}
            button={{ children: inWords(resolution), look: resolution === "retry" && isStuck ? "primary" : "plain" }}
            title={`${inWords(resolution)} this task`}
            description={choices[resolution]}
            submit={inWords(resolution)}
            draft={`${resolution} ${node.id}`}
            onSubmit={({ given }) =>
              call("task_resolve", {
                project_id,
                task_id: node.id,
                resolution,
                comment: given("comment"),
                outcome: given("outcome"),
              })
            }
          >
            {(resolution === "retry" || resolution === "restart") && (
              <TextArea label="Advice for the member" name="comment" />
            )}
            {(resolution === "accept" || resolution === "skip") && (
              <Input label="Outcome" name="outcome" hint="Only if later tasks branch on it." />
            )}
          </FormButton>
        ))}
    </div>
  );
}

function Evidence({ node }: { node: Task }) {
  const list = usePages("graph_evidence", {
    project_id: useTeam().project_id,
    graph_id: node.graphId ?? "",
    task_id: node.id,
  });
  return (
    <Paged
      list={list}
      empty={<p className="text-muted">Nothing has happened yet.</p>}
      className="grid grid-cols-1 gap-3"
    >
      {({ id, kind, text, passed, output, outputId, at }) => (
        <li key={id} className="grid grid-cols-[5rem_minmax(0,1fr)_auto] items-baseline gap-x-2 gap-y-1">
          <span className="meta">{inWords(kind)}</span>
          <p>{kind === "submit" || kind === "review" || kind === "blocked" ? text : hostWords(text)}</p>
          <Time at={at} />
          {output && (
            <div className="col-span-2 col-start-2">
              <Fold summary={<span className="text-xs">Output</span>} open={!passed}>
                <Code>{withoutExcerptNote(output)}</Code>
              </Fold>
              {outputId && <WholeOutput id={outputId} />}
            </div>
          )}
        </li>
      )}
    </Paged>
  );
}

function NodeDiff({ node }: { node: Task }) {
  const read = useRead("task_diff", { project_id: useTeam().project_id, task_id: node.id });
  return (
    <Loaded read={read}>
      {({ changes }) =>
        changes.length > 0 ? <Changes changes={changes} /> : <p className="text-muted">It has changed no file.</p>
      }
    </Loaded>
  );
}

function Attempts({ node: { attempts = [] } }: { node: Task }) {
  if (attempts.length === 0) return <p className="text-muted">No attempt yet.</p>;
  return (
    <ul className={ROWS}>
      {attempts.map(({ id, number, kind, member, status, summary, worktree, startedAt }) => (
        <li key={id} className="grid grid-cols-1 gap-1">
          <div className="row">
            <span className="font-medium">
              {kind === "work" ? "Attempt" : "Review"} {number}
            </span>
            <MemberLink name={member} className="link" />
            <State is={status} />
            <Time at={startedAt} />
          </div>
          {summary && <Markdown>{summary}</Markdown>}
          {worktree && status !== "completed" && <p className="meta">{worktree}</p>}
        </li>
      ))}
    </ul>
  );
}

export function NodeDrawer({ node, graph, onClose }: { node: Task; graph: Graph; onClose(): void }) {
  const { team, path } = useTeam();
  const [tab, setTab] = useState(nodeState(node) === "uncertain" ? "diff" : "evidence");
  return (
    <Dialog title={node.subject} description={hostWords(node.reason ?? "")} shape="drawer" onClose={onClose}>
      {["running", "paused", "failed"].includes(graph.status) && <Resolutions node={node} />}
      {node.contractOutdated && (
        <Notice>It was given version {node.contractVersion} of its contract, which has since been revised.</Notice>
      )}
      {node.description && <Markdown>{node.description}</Markdown>}
      <Facts
        facts={{
          Status: <State is={nodeState(node)} />,
          Member: node.owner ?? (node.role ? `Any ${node.role}` : "Whoever is free and fits"),
          Check: node.unchecked ? (
            <State is="unchecked" />
          ) : (
            <code className="text-xs">{node.check ?? team.check}</code>
          ),
          Reviewer: node.reviewer,
          Contract: node.contractId && (
            <Link to={path("")} search={{ contract: node.contractId }} className="link">
              {node.contractVersion ? `Version ${node.contractVersion}` : "Once it is agreed"}
            </Link>
          ),
          Outcome: node.outcome,
        }}
      />
      <Tabs
        label="Task"
        value={tab}
        onChoose={setTab}
        tabs={{
          evidence: ["Evidence", <Evidence key="evidence" node={node} />],
          diff: ["Diff", <NodeDiff key="diff" node={node} />],
          attempts: ["Attempts", <Attempts key="attempts" node={node} />],
        }}
      />
    </Dialog>
  );
}
