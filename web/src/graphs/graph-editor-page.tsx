import { useNavigate } from "@tanstack/react-router";
import { PlusIcon } from "lucide-react";
import { useState } from "react";
import { nameKey, slugify } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Graph } from "../api/types.ts";
import { Button, ForOwner } from "../ui/button.tsx";
import { Input, Select } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { Form } from "../ui/form.tsx";
import { usePathPart } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Page } from "../ui/page.tsx";
import type { Box } from "./diagram.tsx";
import { Drawing } from "./diagram.tsx";
import type { Planned } from "./node-fields.tsx";
import { NodeFields, titleOf } from "./node-fields.tsx";

function plannedIn({ tasks }: Graph): Planned[] {
  const keys = new Map(tasks.map(({ id, key = "" }) => [id, key]));
  return tasks.map((task) => ({
    key: task.key ?? "",
    subject: task.subject,
    description: task.description,
    mutates: task.mutates,
    max_attempts: task.maxAttempts,
    assignee: task.assignee ?? "",
    role: task.role ?? "",
    reviewer: task.reviewer ?? "",
    check: task.check ?? "",
    contract_id: task.contractId ?? "",
    when: task.when ?? undefined,
    after: task.blockedBy.map((id) => keys.get(id) ?? ""),
  }));
}

/** The host's reasons name tasks by key, so a new task gets one from its subject as it is saved. */
function withKeys(nodes: Planned[]): Planned[] {
  const keys = new Map<string, string>();
  const taken = new Set(nodes.map(({ key }) => nameKey(key)));
  for (const { key, subject } of nodes.filter((node) => node.key.startsWith("#"))) {
    const stem = slugify(subject.split(/\s+/, 4).join(" "), 40).replace(/^[_-]+|[_-]+$/g, "") || "task";
    let name = stem;
    for (let nth = 2; taken.has(name); nth++) name = `${stem}-${nth}`;
    taken.add(name);
    keys.set(key, name);
  }
  const keyOf = (key: string) => keys.get(key) ?? key;
  return nodes.map(({ key, after, when, check, ...rest }) => ({
    ...rest,
    key: keyOf(key),
    after: after.map(keyOf),
    when: when && { ...when, task: keyOf(when.task) },
    check: check?.trim() || undefined,
  }));
}

function Editor({ graph }: { graph?: Graph }) {
  const { team, project_id, path } = useTeam();
  const navigate = useNavigate();
  const blank = (after: string[]): Planned => ({
    key: `#${performance.now()}`,
    subject: "",
    after,
    mutates: team.workspace !== null,
  });
  const [revision] = useState(graph?.revision);
  const [nodes, setNodes] = useState(() => (graph ? plannedIn(graph) : [blank([])]));
  const [openKey, setOpenKey] = useState<string>();
  const open = nodes.find(({ key }) => key === openKey) ?? nodes[0];

  function add(): void {
    const node = blank(open ? [open.key] : []);
    setNodes([...nodes, node]);
    setOpenKey(node.key);
  }

  const remove = (gone: string) =>
    setNodes(
      nodes
        .filter(({ key }) => key !== gone)
        .map((node) => ({
          ...node,
          after: node.after.filter((key) => key !== gone),
          when: node.when?.task === gone ? undefined : node.when,
        })),
    );

  async function save({ text }: Values): Promise<void> {
    const plan = { project_id, name: text("name"), tasks: withKeys(nodes) };
    const saving = graph
      ? call("graph_update", { ...plan, graph_id: graph.id, expected_revision: revision })
      : call("graph_create", plan);
    const { id } = await saving.catch((error) => {
      const [prefix = "", index] = /^tasks\.(\d+)\.?/.exec(error.message) ?? [];
      const node = nodes[Number(index)];
      if (node) setOpenKey(node.key);
      throw node ? new Error(`${titleOf(node)}, ${error.message.slice(prefix.length)}`) : error;
    });
    await navigate({ to: path(`/graphs/${id}`) });
  }

  const boxes = nodes.map(
    (node): Box => ({
      id: node.key,
      title: titleOf(node),
      after: [...node.after, ...(node.when ? [node.when.task] : [])],
      when: node.when && { id: node.when.task, outcome: node.when.outcome },
      tone: node === open ? "accent" : "plain",
      footer: node.assignee || "Anyone",
    }),
  );
  return (
    <Form
      submit="Save draft"
      onSubmit={save}
      missing={nodes.some(({ subject }) => !subject.trim()) && "Every task needs a subject"}
      onCancel={() => navigate({ to: path(`/graphs${graph ? `/${graph.id}` : ""}`) })}
    >
      <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-2">
        <div className="grid grid-cols-1 gap-4">
          <Input label="Name" name="name" required defaultValue={graph?.name} />
          <Drawing boxes={boxes} onOpen={setOpenKey} />
          <div className="row">
            <Button icon={PlusIcon} onClick={add}>
              Add task
            </Button>
            <Select
              bare
              label="Task to edit"
              className="flex-1"
              value={open?.key}
              onChoose={setOpenKey}
              choices={nodes.map((node) => [node.key, titleOf(node)])}
            />
          </div>
        </div>
        {open && (
          <div className="card grid grid-cols-1 gap-4 p-4">
            <NodeFields
              node={open}
              others={nodes.filter((node) => node !== open)}
              edit={(change) => setNodes(nodes.map((node) => (node === open ? { ...node, ...change } : node)))}
            />
            {nodes.length > 1 && (
              <Button look="danger" className="justify-self-start" onClick={() => remove(open.key)}>
                Remove task
              </Button>
            )}
          </div>
        )}
      </div>
    </Form>
  );
}

export function GraphEditorPage() {
  const { project_id, path } = useTeam();
  const graph_id = usePathPart("graphId");
  const read = useRead("graph_get", { project_id, graph_id }, { enabled: graph_id !== "" });
  return (
    <Page title={graph_id ? "Edit graph" : "New graph"} trail={[["Graphs", path("/graphs")]]} width="wide">
      <ForOwner>
        {graph_id ? (
          <Loaded read={{ ...read, data: read.isFetchedAfterMount ? read.data : undefined }}>
            {(graph) => <Editor graph={graph} />}
          </Loaded>
        ) : (
          <Editor />
        )}
      </ForOwner>
    </Page>
  );
}
