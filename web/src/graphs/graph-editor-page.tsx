import { useNavigate } from "@tanstack/react-router";
import { PlusIcon } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { nameKey, slugify } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Graph, Team } from "../api/types.ts";
import { Button } from "../ui/button.tsx";
import { Input, Select } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { useField, type Values } from "../ui/form-state.ts";
import { usePathPart } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { noteDone } from "../ui/notes.ts";
import { OwnerOnly } from "../ui/owner-only.tsx";
import { Notice, Page } from "../ui/page.tsx";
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

const blankNode = (key: string, after: string[], team: Team): Planned => ({
  key: `#${key}`,
  subject: "",
  after,
  mutates: team.workspace !== null,
});

/** The tasks are one field of the form, as JSON, so they are kept and compared as any other field is. */
const nodesIn = (json: string): Planned[] => JSON.parse(json);

function planInWords(nodes: Planned[]): string {
  const titleByKey = (key: string) => nodes.find((node) => node.key === key)?.subject;
  return nodes
    .map((node) => {
      const terms = [
        node.assignee && `for ${node.assignee}`,
        node.role && `for any ${node.role}`,
        node.reviewer && `reviewed by ${node.reviewer}`,
        node.after.length > 0 && `after ${node.after.map(titleByKey).join(" and ")}`,
        node.when && `if ${titleByKey(node.when.task)} gives ${node.when.outcome}`,
        node.check && `checked by ${node.check}`,
      ];
      return `• ${[titleOf(node), ...terms].filter(Boolean).join(", ")}${node.description ? `\n${node.description}` : ""}`;
    })
    .join("\n");
}

function PlanFields({ openKey, onOpen: setOpenKey }: { openKey: string | undefined; onOpen(key: string): void }) {
  const { team } = useTeam();
  const [json, setJson] = useField("plan", "The plan");
  const nodes = nodesIn(json);
  const latest = useRef(nodes);
  useEffect(() => {
    latest.current = nodes;
  });
  const setNodes = (next: Planned[]) => setJson(JSON.stringify(next));
  const open = nodes.find(({ key }) => key === openKey) ?? nodes[0];

  function add(): void {
    const node = blankNode(String(Date.now()), open ? [open.key] : [], team);
    setNodes([...nodes, node]);
    setOpenKey(node.key);
  }

  function remove(gone: Planned): void {
    setNodes(
      nodes
        .filter((node) => node !== gone)
        .map((node) => ({
          ...node,
          after: node.after.filter((key) => key !== gone.key),
          when: node.when?.task === gone.key ? undefined : node.when,
        })),
    );
    const waitsForIt = (key: string) => nodes.find((node) => node.key === key)?.after.includes(gone.key);
    // Whatever has been typed since stays.
    noteDone(`Removed ${titleOf(gone)}.`, () =>
      setNodes(
        latest.current
          .map((node) => (waitsForIt(node.key) ? { ...node, after: [...node.after, gone.key] } : node))
          .toSpliced(nodes.indexOf(gone), 0, gone),
      ),
    );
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
    <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-[minmax(0,1fr)_24rem]">
      <input type="hidden" name="plan" value={json} />
      <div className="grid grid-cols-1 gap-4">
        <Input label="Name" name="name" required />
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
            key={open.key}
            node={open}
            index={nodes.indexOf(open)}
            others={nodes.filter((node) => node !== open)}
            edit={(change) => setNodes(nodes.map((node) => (node === open ? { ...node, ...change } : node)))}
          />
          {nodes.length > 1 && (
            <Button look="danger" className="justify-self-start" pending={false} onClick={() => remove(open)}>
              Remove task
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

function Editor({ graph }: { graph?: Graph }) {
  const { team, project_id, path } = useTeam();
  const navigate = useNavigate();
  const [openKey, setOpenKey] = useState<string>();
  const fields = {
    name: graph?.name ?? "",
    plan: JSON.stringify(graph ? plannedIn(graph) : [blankNode("first", [], team)]),
  };
  // A draft that has been started meanwhile can no longer be changed, but the work on it need not be lost.
  const edited = graph?.status === "draft" ? graph : undefined;

  async function save({ text }: Values): Promise<void> {
    const nodes = nodesIn(text("plan"));
    const plan = { project_id, name: text("name"), tasks: withKeys(nodes) };
    const saving = edited
      ? call("graph_update", { ...plan, graph_id: edited.id, expected_revision: edited.revision })
      : call("graph_create", plan);
    const { id } = await saving.catch((error) => {
      const [prefix = "", index, field = ""] = /^tasks\.(\d+)\.?([\w.]*): /.exec(error.message) ?? [];
      const node = nodes[Number(index)];
      if (!node) throw error;
      setOpenKey(node.key);
      throw /^(after|key|$)/.test(field) ? new Error(`${titleOf(node)}: ${error.message.slice(prefix.length)}`) : error;
    });
    await navigate({ to: path(`/graphs/${id}`) });
  }

  return (
    <Form
      submit={graph && !edited ? "Save as a new draft" : "Save draft"}
      draft={`graph ${graph?.id ?? "new"}`}
      {...(edited ? { saved: fields } : { initial: fields })}
      inWords={(name, value) => name === "plan" && planInWords(nodesIn(value))}
      missing={({ plan = "[]" }) =>
        nodesIn(plan).some(({ subject }) => !subject.trim()) && "Every task needs a subject"
      }
      onSubmit={save}
      onCancel={() => navigate({ to: path(`/graphs${graph ? `/${graph.id}` : ""}`) })}
      isSticky
    >
      {graph && !edited && <Notice>{graph.name} has been started, so it can no longer be changed here.</Notice>}
      <PlanFields openKey={openKey} onOpen={setOpenKey} />
    </Form>
  );
}

export function GraphEditorPage() {
  const { project_id, path } = useTeam();
  const graph_id = usePathPart("graphId");
  const read = useRead("graph_get", { project_id, graph_id }, { enabled: graph_id !== "" });
  return (
    <Page title={graph_id ? "Edit graph" : "New graph"} trail={[["Graphs", path("/graphs")]]} width="wide">
      <OwnerOnly can="edit a graph">
        {graph_id ? <Loaded read={read}>{(graph) => <Editor graph={graph} />}</Loaded> : <Editor />}
      </OwnerOnly>
    </Page>
  );
}
