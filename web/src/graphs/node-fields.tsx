import type { InputOf } from "../../../src/domain/all-operations.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { Check, Group, Input, Select, TextArea, toggled } from "../ui/fields.tsx";
import { Fold } from "../ui/page.tsx";

export type Planned = Omit<InputOf<"graph_create">["tasks"][number], "key" | "after" | "when"> & {
  key: string;
  after: string[];
  when?: { task: string; outcome: string };
};

export const titleOf = ({ subject }: Planned) => subject || "Untitled task";

export function NodeFields({
  node,
  index,
  others,
  edit,
}: {
  node: Planned;
  /** Its place in the graph, by which the host names a field that it refuses. */
  index: number;
  others: Planned[];
  edit(change: Partial<Planned>): void;
}) {
  const { team, active, project_id } = useTeam();
  const contracts = useRead("team_status", { project_id }).data?.contracts ?? [];
  const names = active.map(({ name }) => name);
  const typed = (name: "subject" | "description" | "check") => ({
    name: `tasks.${index}.${name}`,
    value: node[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) => edit({ [name]: target.value }),
  });
  const chosen = (name: "assignee" | "reviewer" | "contract_id" | "role") => ({
    name: `tasks.${index}.${name}`,
    value: node[name] ?? "",
    onChoose: (value: string) => edit({ [name]: value }),
  });
  const { when } = node;
  return (
    <>
      <Input label="Subject" maxLength={200} autoFocus={!node.subject && index > 0} {...typed("subject")} />
      <TextArea label="Description" rows={2} {...typed("description")} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Select label="Assignee" none="Whoever is free and fits" choices={names} {...chosen("assignee")} />
        <Select
          label="Reviewer"
          none="None"
          choices={names.filter((name) => name !== node.assignee)}
          {...chosen("reviewer")}
        />
      </div>
      <Check
        label="It changes files"
        hint="In a worktree of its own. The host checks and merges the result."
        checked={node.mutates ?? false}
        onChange={({ target }) => edit({ mutates: target.checked })}
      />
      {others.length > 0 && (
        <Group label="After" className="max-h-48 overflow-y-auto p-0.5">
          {others.map((other) => (
            <Check
              key={other.key}
              label={titleOf(other)}
              checked={node.after.includes(other.key)}
              onChange={() => edit({ after: toggled(node.after, other.key) })}
            />
          ))}
        </Group>
      )}
      <Fold summary="Check, contract and conditions">
        <Input label="Check" placeholder={(node.mutates && team.check) || "None"} {...typed("check")} />
        <div className="grid gap-4 sm:grid-cols-2">
          <Select
            label="Waits for contract"
            none="None"
            choices={contracts.map(({ id, title }) => [id, title])}
            {...chosen("contract_id")}
          />
          <Input
            label="Attempts"
            name={`tasks.${index}.max_attempts`}
            type="number"
            min={1}
            max={20}
            placeholder="3"
            value={node.max_attempts ?? ""}
            onChange={({ target }) => edit({ max_attempts: target.valueAsNumber || undefined })}
          />
          <Select
            label="Only for the role"
            none="Any"
            choices={[...new Set([...active.map(({ roleTitle }) => roleTitle), ...(node.role ? [node.role] : [])])]}
            {...chosen("role")}
          />
          <Select
            label="Only if"
            none="Always"
            value={when?.task ?? ""}
            choices={others.map((other) => [other.key, titleOf(other)])}
            onChoose={(task) => edit({ when: task ? { task, outcome: when?.outcome ?? "" } : undefined })}
          />
          {when && (
            <Input
              label="Has the outcome"
              name={`tasks.${index}.when`}
              value={when.outcome}
              onChange={({ target }) => edit({ when: { ...when, outcome: target.value } })}
            />
          )}
        </div>
      </Fold>
    </>
  );
}
