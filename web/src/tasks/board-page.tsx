import { Link } from "@tanstack/react-router";
import { PlusIcon, SquareKanbanIcon, TriangleAlertIcon, WorkflowIcon } from "lucide-react";
import { clip } from "../../../src/core/text.ts";
import type { InputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { usePages, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Task } from "../api/types.ts";
import { Person } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Action, Button, ForOwner } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import { inWords } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { useUrlState } from "../ui/kept-state.ts";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Page } from "../ui/page.tsx";
import { NewTask, TaskDialog } from "./task-dialogs.tsx";
import { TaskName } from "./task-fields.tsx";

const columns: [title: string, filter: InputOf<"task_list">][] = [
  ["Blocked", { status: "pending", ready: false }],
  ["Ready", { ready: true }],
  ["In progress", { status: "in_progress" }],
  ["Completed", { status: "completed", latest: true }],
];

function TaskCard({ task }: { task: Task }) {
  const { project_id, path, active } = useTeam();
  const { id, subject, status, owner, ready, unfinishedBlockers, warnings, graphId, revision } = task;
  const [blocker, ...moreBlockers] = unfinishedBlockers;
  const keptOwner = owner === "operator" || active.some(({ name }) => name === owner) ? owner : null;
  const move = (action: "complete" | "reopen", expected_revision: number) =>
    call("task_update", {
      project_id,
      task_id: id,
      expected_revision,
      action,
      owner: (action === "reopen" && keptOwner) || undefined,
    });
  const action = status === "completed" ? "reopen" : ready || status === "in_progress" ? "complete" : undefined;
  return (
    <li aria-label={subject} className="card grid grid-cols-1 gap-2 p-3">
      <Link
        to={path(graphId ? `/graphs/${graphId}` : "/tasks")}
        search={(old: object) => ({ ...old, task: id })}
        className="font-medium hover:underline"
      >
        {subject}
      </Link>
      {status === "pending" && !ready && (
        <p className="meta">
          {blocker ? (
            <>
              After <TaskName id={blocker} />
            </>
          ) : (
            "Its graph is not running"
          )}
          {moreBlockers.length > 0 && ` and ${moreBlockers.length} more`}
        </p>
      )}
      {task.waitingOn && <p className="text-warn text-xs">{hostWords(task.waitingOn)}</p>}
      {warnings[0] && (
        <p className="flex gap-1.5 text-warn text-xs" title={hostWords(warnings.join("\n"))}>
          <TriangleAlertIcon size={14} className="shrink-0" />
          {graphId ? "Its contract has been revised" : "It may write where another task does"}
        </p>
      )}

      <div className="row justify-between text-muted text-xs">
        {owner ? <Person name={owner} /> : "Unassigned"}
        {graphId ? (
          <Badge>
            <WorkflowIcon size={12} />
            {clip(task.topic, 18)}
          </Badge>
        ) : (
          action && (
            <Action
              className="!h-6 !px-2 text-ink"
              revision={revision}
              run={() => move(action, revision)}
              done={
                action === "complete"
                  ? `Completed "${subject}".`
                  : `Reopened "${subject}"${keptOwner ? `, for ${keptOwner}` : ""}.`
              }
              // Reopening cannot bring back a member's claim.
              undo={
                status === "in_progress"
                  ? undefined
                  : (moved: Task) => move(action === "complete" ? "reopen" : "complete", moved.revision)
              }
            >
              {inWords(action)}
            </Action>
          )
        )}
      </div>
    </li>
  );
}

function Column({ title, filter, hidesEmpty }: { title: string; filter: InputOf<"task_list">; hidesEmpty?: boolean }) {
  const list = usePages("task_list", { project_id: useTeam().project_id, ...filter });
  if (hidesEmpty && !list.data?.length) return null;
  return (
    <section
      aria-label={title}
      className="grid min-w-0 grid-cols-1 content-start gap-2 rounded-lg bg-side p-2 lg:flex-1"
    >
      <h2 className="px-1 font-medium">
        {title}{" "}
        <span className="meta ml-1">
          {list.data?.length}
          {list.hasNextPage && "+"}
        </span>
      </h2>
      <Paged list={list} className="grid grid-cols-1 gap-2" empty={<p className="meta px-1 pb-1">None</p>}>
        {(task) => <TaskCard key={task.id} task={task} />}
      </Paged>
    </section>
  );
}

export function BoardPage() {
  const { project_id, active } = useTeam();
  const [open, setOpen] = useUrlState("task");
  const [owner, setOwner] = useUrlState("owner");
  const [query, setQuery] = useUrlState("q");
  const isEmpty = useRead("task_list", { project_id, limit: 1 }).data?.items.length === 0;
  const create = (
    <ForOwner>
      <Button look="primary" icon={PlusIcon} onClick={() => setOpen("new")}>
        New task
      </Button>
    </ForOwner>
  );
  return (
    <Page title="Tasks" subtitle="The board that you and the members share." width="wide" actions={!isEmpty && create}>
      {isEmpty ? (
        <Empty icon={SquareKanbanIcon} title="No tasks yet" action={create}>
          Assign a task, and its owner is woken once nothing blocks it.
        </Empty>
      ) : (
        <div className="grid grid-cols-1 gap-3">
          <div className="row">
            <SearchBox label="Search tasks" value={query} onSearch={setQuery} className="w-48 sm:w-64" />
            <Select
              bare
              label="Filter by owner"
              none="Any owner"
              value={owner}
              onChoose={setOwner}
              choices={active.map(({ name }) => name)}
            />
          </div>
          <div className="flex gap-3 max-lg:flex-col">
            <Column title="Failed" filter={{ status: "failed", owner, query }} hidesEmpty />
            {columns.map(([title, filter]) => (
              <Column key={title} title={title} filter={{ ...filter, owner, query }} />
            ))}
          </div>
        </div>
      )}
      {open === "new" ? (
        <ForOwner>
          <NewTask onClose={() => setOpen("")} />
        </ForOwner>
      ) : (
        open && <TaskDialog key={open} id={open} onClose={() => setOpen("")} />
      )}
    </Page>
  );
}
