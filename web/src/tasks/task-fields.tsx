import { keepPreviousData } from "@tanstack/react-query";
import { useContext, useState } from "react";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Task } from "../api/types.ts";
import type { Fields } from "../ui/edits.ts";
import { Check, Group, Input, Select, TextArea, toggled } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import { FormContext, useField, type Values } from "../ui/form-state.ts";

export function TaskName({ id }: { id: string }) {
  return useRead("task_get", { project_id: useTeam().project_id, task_id: id }).data?.subject ?? "…";
}

function BlockerPicker({ own }: { own: string | undefined }) {
  const [query, setQuery] = useState("");
  const [joined, setJoined] = useField("blocked_by", "Blocked by");
  const chosen = joined.split(",").filter(Boolean);
  const found =
    useRead(
      "task_list",
      { project_id: useTeam().project_id, query, latest: true, limit: 6 },
      { placeholderData: keepPreviousData },
    ).data?.items ?? [];
  const ids = [...new Set([...found.map(({ id }) => id), ...chosen])].filter((id) => id !== own);
  if (ids.length === 0 && !query) return null;
  return (
    <Group label="Blocked by">
      <input type="hidden" name="blocked_by" value={joined} />
      <SearchBox label="Find a task" value={query} onSearch={setQuery} />
      {ids.map((id) => (
        <Check
          key={id}
          label={found.find((task) => task.id === id)?.subject ?? <TaskName id={id} />}
          checked={chosen.includes(id)}
          onChange={() => setJoined(toggled(chosen, id).toSorted().join())}
        />
      ))}
    </Group>
  );
}

export const taskFields = ({ subject, description, owner, writeScopes, blockedBy }: Task): Fields => ({
  subject,
  description,
  owner: owner ?? "",
  write_scopes: writeScopes.join(", "),
  blocked_by: blockedBy.join(),
});

export const taskIn = ({ text }: Values) => ({
  subject: text("subject"),
  description: text("description"),
  write_scopes: text("write_scopes"),
  blocked_by: text("blocked_by"),
});

export function TaskFields({ task }: { task?: Task }) {
  const { active } = useTeam();
  const form = useContext(FormContext);
  const isShown = (name: string) => task?.status !== "completed" || form?.isUnsaved(name);
  return (
    <>
      <Input label="Subject" name="subject" required maxLength={200} />
      <TextArea label="Description" name="description" />
      <div className="grid gap-4 sm:grid-cols-2">
        {isShown("owner") && (
          <Select
            label="Owner"
            name="owner"
            none="Nobody"
            choices={[...active.map(({ name }) => name), ["operator", "You"]]}
            hint="A member is woken when the task is ready."
          />
        )}
        <Input label="Write scopes" name="write_scopes" placeholder="src/api, docs" hint="Overlaps are warned of." />
      </div>
      {isShown("blocked_by") && <BlockerPicker own={task?.id} />}
    </>
  );
}
