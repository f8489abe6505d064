import { Link, useNavigate } from "@tanstack/react-router";
import { PauseIcon, PlayIcon } from "lucide-react";
import { useState } from "react";
import { nameKey, someOf } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Graph, Task } from "../api/types.ts";
import { WaitingOnYou } from "../approvals/waiting-on-you.tsx";
import { LandingButtons } from "../review/landing.tsx";
import { PullRequestCard } from "../review/pull-request.tsx";
import { Badge, State, toneOf } from "../ui/badge.tsx";
import { Action, Button, buttonClass, ForOwner } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { hostWords } from "../ui/host-words.ts";
import { usePathPart, useUrlState } from "../ui/kept-state.ts";
import { Loaded, ROWS } from "../ui/loaded.tsx";
import { noteWarnings } from "../ui/notes.ts";
import { Notice, Page } from "../ui/page.tsx";
import type { Box } from "./diagram.tsx";
import { Drawing } from "./diagram.tsx";
import { graphState } from "./graphs-page.tsx";
import { NodeDrawer, nodeState } from "./node-drawer.tsx";

function Controls({ graph }: { graph: Graph }) {
  const { project_id, path } = useTeam();
  const { id: graph_id, status, revision } = graph;
  const navigate = useNavigate();
  const about = { project_id, graph_id };
  return (
    <ForOwner>
      {status === "draft" && (
        <FormButton
          button={{ children: "Delete draft" }}
          title={`Delete ${graph.name}`}
          description="The draft and its tasks are deleted."
          submit="Delete draft"
          look="danger"
          onSubmit={() =>
            call("graph_delete", { ...about, expected_revision: revision }).then(() =>
              navigate({ to: path("/graphs") }),
            )
          }
        />
      )}
      {status !== "draft" && status !== "completed" && status !== "cancelled" && (
        <FormButton
          button={{ children: "Cancel graph" }}
          title={`Cancel ${graph.name}`}
          description="Its attempts stop for good. Its branch and any unmerged work are kept."
          submit="Cancel graph"
          look="danger"
          onSubmit={() => call("graph_cancel", about)}
        />
      )}
      {status === "draft" && (
        <Link to={path(`/graphs/${graph_id}/edit`)} className={buttonClass()}>
          Edit
        </Link>
      )}
      {status === "draft" && (
        <Action
          look="primary"
          icon={PlayIcon}
          revision={revision}
          run={async () => {
            const { warnings } = await call("graph_start", { ...about, expected_revision: revision });
            noteWarnings(warnings);
          }}
        >
          Start
        </Action>
      )}
      {status === "running" && (
        <Action icon={PauseIcon} run={() => call("graph_pause", about)}>
          Pause
        </Action>
      )}
      {status === "paused" && (
        <Action look="primary" icon={PlayIcon} run={() => call("graph_resume", about)}>
          Resume
        </Action>
      )}
      <LandingButtons graph={graph} />
    </ForOwner>
  );
}

const LISTED = 100;

function GraphBody({ graph }: { graph: Graph }) {
  const [openId, setOpenId] = useUrlState("task");
  const [listed, setListed] = useState(LISTED);
  const { tasks } = graph;
  const open = tasks.find(({ id }) => id === openId);
  const idByKey = new Map(tasks.map(({ key = "", id }) => [nameKey(key), id]));
  const subjects = new Map(tasks.map(({ id, subject }) => [id, `"${subject}"`]));
  const reasonOf = ({ status, unfinishedBlockers, reason = "" }: Task) =>
    status === "pending" && unfinishedBlockers.length > 0
      ? `Waits for ${someOf(
          unfinishedBlockers.flatMap((id) => subjects.get(id) ?? []),
          3,
        )}.`
      : hostWords(reason);
  const atWork = tasks.flatMap(({ attempts = [], owner, waitingOn }) => [
    ...attempts.filter(({ endedAt }) => !endedAt).map(({ member }) => member),
    ...(owner && waitingOn ? [owner] : []),
  ]);
  const boxes = tasks.map(
    (task): Box => ({
      id: task.id,
      title: task.subject,
      after: task.blockedBy,
      when: task.when ? { id: idByKey.get(nameKey(task.when.task)) ?? "", outcome: task.when.outcome } : undefined,
      tone: toneOf(nodeState(task)),
      footer: (
        <>
          <span className="truncate">{task.owner ?? "Anyone"}</span>
          <State is={nodeState(task)} />
        </>
      ),
    }),
  );
  return (
    <>
      {graph.status === "completed" && !graph.hasWorkToLand && graph.detail && (
        <Notice tone="plain">{hostWords(graph.detail)}</Notice>
      )}
      {tasks
        .filter((task) => /^(failed|uncertain)$/.test(nodeState(task)))
        .slice(0, 5)
        .map(({ id, subject, reason }) => (
          <Notice key={id} action={<Button onClick={() => setOpenId(id)}>Review</Button>}>
            {subject}: {hostWords(reason ?? "")}
          </Notice>
        ))}
      {graph.status === "running" && <WaitingOnYou members={atWork} only={({ graphId }) => graphId === null} />}
      <div className="flex flex-wrap items-start gap-6">
        <Drawing boxes={boxes} onOpen={setOpenId} />
        <ul aria-label="Tasks" className={`${ROWS} min-w-0 grow basis-80`}>
          {tasks.slice(0, listed).map((task) => (
            <li key={task.id}>
              <div className="row">
                <Link to="." search={{ task: task.id }} className="mr-auto font-medium hover:underline">
                  {task.subject}
                </Link>
                {task.unchecked && task.status !== "skipped" && (
                  <Badge tone={task.mutates ? "warn" : "plain"}>Unchecked</Badge>
                )}
                {task.contractOutdated && <Badge tone="warn">Old contract</Badge>}
                <State is={nodeState(task)} />
              </div>
              <p className="meta mt-0.5">{reasonOf(task)}</p>
            </li>
          ))}
          {tasks.length > listed && (
            <li>
              <Button onClick={() => setListed(listed + LISTED)}>Show more</Button>
            </li>
          )}
        </ul>
      </div>
      {open && <NodeDrawer key={open.id} node={open} graph={graph} onClose={() => setOpenId("")} />}
    </>
  );
}

export function GraphPage() {
  const { project_id, path } = useTeam();
  const read = useRead("graph_get", { project_id, graph_id: usePathPart("graphId") });
  const graph = read.data;
  return (
    <Page
      title={graph?.name ?? "Graph"}
      trail={[["Graphs", path("/graphs")]]}
      width="wide"
      subtitle={
        graph && (
          <>
            <State is={graphState(graph)} />
            <code className="text-xs">
              {graph.branch}
              {graph.landedBranch && ` → ${graph.landedBranch}`}
            </code>
          </>
        )
      }
      actions={
        graph && (
          <>
            {graph.branch && graph.status !== "draft" && (
              <Link to={path(`/graphs/${graph.id}/review`)} className={buttonClass()}>
                Review changes
              </Link>
            )}
            <Controls graph={graph} />
          </>
        )
      }
    >
      {graph && <PullRequestCard graph={graph} />}
      <Loaded read={read}>{(loaded) => <GraphBody graph={loaded} />}</Loaded>
    </Page>
  );
}
