import { useState } from "react";
import { toast } from "sonner";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import type { Task } from "../api/types.ts";
import { State } from "../ui/badge.tsx";
import { Action } from "../ui/button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Facts } from "../ui/page.tsx";
import type { Draft } from "./task-fields.tsx";
import { ConflictNotice, draftOf, TaskFields, TaskName } from "./task-fields.tsx";
import type { Step } from "./task-update.ts";
import { useTaskUpdate } from "./task-update.ts";

export function NewTask({ onClose }: { onClose(): void }) {
  const { project_id } = useTeam();
  const [draft, setDraft] = useState(draftOf());
  const { subject, description, owner, scopes: write_scopes, blockers: blocked_by } = draft;
  return (
    <FormDialog
      title="New task"
      submit="Create task"
      onClose={onClose}
      onSubmit={async () => {
        const { warnings } = await call("task_create", {
          project_id,
          subject,
          description,
          owner,
          write_scopes,
          blocked_by,
        });
        for (const warning of warnings) toast.warning(warning);
      }}
    >
      <TaskFields draft={draft} edit={(change) => setDraft({ ...draft, ...change })} />
    </FormDialog>
  );
}

/** Only what the user has touched is sent, so that saving again after a conflict does not undo the other change. */
function stepsFor({ subject, description, scopes, blockers, owner }: Partial<Draft>): Step[] {
  const steps: (Step | false)[] = [
    [subject, description, scopes, blockers].some((value) => value !== undefined) && {
      action: "edit",
      subject,
      description,
      write_scopes: scopes,
      blocked_by: blockers,
    },
    owner !== undefined && { action: "reassign", owner },
  ];
  return steps.filter((step) => step !== false);
}

const TaskFacts = ({ task }: { task: Task }) => (
  <Facts
    facts={{
      Subject: task.subject,
      Status: <State is={task.status} />,
      Owner: task.owner ?? "Nobody",
      Description: task.description && <Markdown>{task.description}</Markdown>,
      "Write scopes": task.writeScopes.join(", "),
      "Blocked by":
        task.blockedBy.length > 0 &&
        task.blockedBy.map((id) => (
          <p key={id}>
            <TaskName id={id} />
          </p>
        )),
    }}
  />
);

/** The form keeps the revision that it was opened with, whatever the board learns meanwhile. */
function TaskEditor({ task, onClose }: { task: Task; onClose(): void }) {
  const [shown, setShown] = useState(task);
  const [edits, setEdits] = useState<Partial<Draft>>({});
  const { update, conflict, reload } = useTaskUpdate(task.id, setShown);
  async function apply(steps: Step[]): Promise<void> {
    let { revision } = shown;
    for (const step of steps) {
      const updated = await update(revision, step);
      if (!updated) return;
      setShown(updated);
      revision = updated.revision;
    }
    onClose();
  }
  return (
    <Form
      submit="Save"
      onSubmit={() => apply(stepsFor(edits))}
      onCancel={onClose}
      extra={
        <Action look="danger" className="mr-auto" run={() => apply([{ action: "delete" }])}>
          Delete
        </Action>
      }
    >
      <ConflictNotice {...{ conflict, reload }} />
      {conflict?.is === "reloaded" && (
        <section aria-label="The task as it is now" className="rounded-md bg-side p-3">
          <TaskFacts task={conflict.current} />
        </section>
      )}
      <TaskFields
        task={shown}
        draft={{ ...draftOf(shown), ...edits }}
        edit={(change) => setEdits({ ...edits, ...change })}
      />
    </Form>
  );
}

export function TaskDialog({ id, onClose }: { id: string; onClose(): void }) {
  const read = useRead("task_get", { project_id: useTeam().project_id, task_id: id });
  const mayChange = useMayChange();
  // The form must not open on a copy from an earlier visit.
  const data = read.isFetchedAfterMount ? read.data : undefined;
  return (
    <Dialog title={mayChange ? "Edit task" : "Task"} onClose={onClose}>
      <Loaded read={{ ...read, data }}>
        {(task) => (mayChange ? <TaskEditor task={task} onClose={onClose} /> : <TaskFacts task={task} />)}
      </Loaded>
    </Dialog>
  );
}
