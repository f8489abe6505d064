import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Task } from "../api/types.ts";
import { Button } from "../ui/button.tsx";
import { Check, Group, Input, Select, TextArea, toggled } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import { Notice } from "../ui/page.tsx";
import type { useTaskUpdate } from "./task-update.ts";

export function TaskName({ id }: { id: string }) {
  return useRead("task_get", { project_id: useTeam().project_id, task_id: id }).data?.subject ?? "…";
}

export function ConflictNotice({ conflict, reload }: Pick<ReturnType<typeof useTaskUpdate>, "conflict" | "reload">) {
  if (conflict?.is === "unread") {
    return (
      <Notice tone="bad" action={<Button onClick={reload}>Reload</Button>}>
        The task has changed, and reloading it failed. {conflict.error.message}
      </Notice>
    );
  }
  return conflict?.is === "reloaded" && <Notice>Somebody else changed this task. Review it, then try again.</Notice>;
}

function BlockerPicker({ own, chosen, onChoose }: { own?: string; chosen: string[]; onChoose(ids: string[]): void }) {
  const [query, setQuery] = useState("");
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
      <SearchBox label="Find a task" value={query} onSearch={setQuery} />
      {ids.map((id) => (
        <Check
          key={id}
          label={found.find((task) => task.id === id)?.subject ?? <TaskName id={id} />}
          checked={chosen.includes(id)}
          onChange={() => onChoose(toggled(chosen, id))}
        />
      ))}
    </Group>
  );
}

export interface Draft {
  subject: string;
  description: string;
  owner: string;
  scopes: string;
  blockers: string[];
}

export const draftOf = (task?: Task): Draft => ({
  subject: task?.subject ?? "",
  description: task?.description ?? "",
  owner: task?.owner ?? "",
  scopes: task?.writeScopes.join(", ") ?? "",
  blockers: task?.blockedBy ?? [],
});

export function TaskFields({ task, draft, edit }: { task?: Task; draft: Draft; edit(change: Partial<Draft>): void }) {
  const { active } = useTeam();
  const bound = (name: Exclude<keyof Draft, "blockers">) => ({
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => edit({ [name]: target.value }),
  });
  const isOpen = task?.status !== "completed";
  return (
    <>
      <Input label="Subject" required maxLength={200} {...bound("subject")} />
      <TextArea label="Description" {...bound("description")} />
      <div className="grid gap-4 sm:grid-cols-2">
        {isOpen && (
          <Select
            label="Owner"
            none="Nobody"
            value={draft.owner}
            onChoose={(owner) => edit({ owner })}
            choices={[...active.map(({ name }) => name), ["operator", "You"]]}
            hint="A member is woken when the task is ready."
          />
        )}
        <Input label="Write scopes" placeholder="src/api, docs" hint="Overlaps are warned of." {...bound("scopes")} />
      </div>
      {isOpen && <BlockerPicker own={task?.id} chosen={draft.blockers} onChoose={(blockers) => edit({ blockers })} />}
    </>
  );
}
