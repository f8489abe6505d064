import { call, Failure } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import type { Task } from "../api/types.ts";
import { State } from "../ui/badge.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { noteWarnings } from "../ui/notes.ts";
import { Facts, Notice } from "../ui/page.tsx";
import { VerdictButton } from "../ui/verdict.tsx";
import { TaskFields, TaskName, taskFields, taskIn } from "./task-fields.tsx";

export function NewTask({ onClose }: { onClose(): void }) {
  const { project_id } = useTeam();
  async function create(values: Values): Promise<void> {
    noteWarnings((await call("task_create", { project_id, ...taskIn(values), owner: values.given("owner") })).warnings);
  }
  return (
    <FormDialog title="New task" submit="Create task" onClose={onClose} onSubmit={create}>
      <TaskFields />
    </FormDialog>
  );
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

function TaskEditor({ task, onClose }: { task: Task; onClose(): void }) {
  const about = { project_id: useTeam().project_id, task_id: task.id };

  async function save(values: Values): Promise<void> {
    if (task.status === "completed" && values.isEdited("owner"))
      throw new Failure("invalid", "owner: cannot change, now that the task has been completed.");
    const edits = values.edited(taskIn(values));
    let expected_revision = task.revision;
    if (Object.keys(edits).length > 0)
      expected_revision = (await call("task_update", { ...about, expected_revision, action: "edit", ...edits }))
        .revision;
    if (values.isEdited("owner"))
      await call("task_update", { ...about, expected_revision, action: "reassign", owner: values.text("owner") });
  }

  const deletion = (
    <VerdictButton
      on={task}
      button={{ look: "danger", className: "mr-auto", children: "Delete" }}
      title="Delete this task"
      description="This cannot be undone."
      submit="Delete task"
      look="danger"
      success={`Deleted "${task.subject}".`}
      onSubmit={({ revision }) =>
        call("task_update", { ...about, expected_revision: revision, action: "delete" }).then(onClose)
      }
    >
      {(shown) => <TaskFacts task={shown} />}
    </VerdictButton>
  );
  return (
    <Form
      submit="Save"
      draft={`task ${task.id}`}
      saved={taskFields(task)}
      inWords={(name, value) =>
        name === "blocked_by" &&
        value &&
        value.split(",").map((id) => (
          <span key={id} className="block">
            <TaskName id={id} />
          </span>
        ))
      }
      onSubmit={save}
      onDone={onClose}
      onCancel={onClose}
      extra={deletion}
    >
      {task.status === "deleted" && <Notice>Somebody has deleted this task.</Notice>}
      <TaskFields task={task} />
    </Form>
  );
}

export function TaskDialog({ id, onClose }: { id: string; onClose(): void }) {
  const read = useRead("task_get", { project_id: useTeam().project_id, task_id: id });
  const mayChange = useMayChange();

  return (
    <Dialog title={mayChange ? "Edit task" : "Task"} onClose={onClose}>
      <Loaded read={read}>
        {(task) => (mayChange ? <TaskEditor task={task} onClose={onClose} /> : <TaskFacts task={task} />)}
      </Loaded>
    </Dialog>
  );
}
