import type { ReactNode } from "react";
import { useState } from "react";
import { importances, memoryTypes } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Memory } from "../api/types.ts";
import { Person } from "../ui/avatar.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Action, Button, ForOwner } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Excerpt } from "../ui/excerpt.tsx";
import { Input, Select, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { Form } from "../ui/form.tsx";
import { inWords, Time, worded } from "../ui/format.tsx";
import { useRevision } from "../ui/race.tsx";
import { RECORD, Revisions } from "./record.tsx";

export const MemoryFields = ({ memory, children }: { memory?: Memory; children?: ReactNode }) => (
  <>
    <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">
      {children}
      <Select label="Type" name="type" defaultValue={memory?.type ?? "learning"} choices={worded(memoryTypes)} />
      <Select
        label="Importance"
        name="importance"
        defaultValue={memory?.importance ?? "medium"}
        choices={worded(importances)}
      />
    </div>
    <TextArea label="Content" name="content" required defaultValue={memory?.content} />
    <Input
      label="Tags"
      name="tags"
      defaultValue={memory?.tags.join(", ")}
      hint="A learning or pattern reaches other members if it is approved, of high importance and tagged cross-team."
    />
  </>
);

export const memoryIn = ({ choice, text }: Values) => ({
  type: choice("type", memoryTypes) ?? "learning",
  importance: choice("importance", importances),
  content: text("content"),
  tags: text("tags"),
});

function MemoryEditor({ memory, onClose }: { memory: Memory; onClose(): void }) {
  const about = { project_id: useTeam().project_id, memory_id: memory.id };
  const { save, theirs } = useRevision(memory, () => call("memory_get", about));
  const [opened] = useState(memory);
  return (
    <Form
      submit="Save"
      onDone={onClose}
      onCancel={onClose}
      onSubmit={(values) =>
        save((expected_revision) => call("memory_update", { ...about, ...memoryIn(values), expected_revision }))
      }
    >
      <MemoryFields memory={opened} />
      {opened.trustState === "approved" && <p className="meta">An edited memory must be approved again.</p>}
      {theirs}
    </Form>
  );
}

function History({ memory_id, onClose }: { memory_id: string; onClose(): void }) {
  const list = usePages("memory_revisions", { project_id: useTeam().project_id, memory_id });
  return (
    <Dialog title="Revisions" shape="wide" onClose={onClose}>
      <Revisions list={list} />
    </Dialog>
  );
}

const origins = { human: "Written by you", run: "Written in a turn", legacy: "Imported" };
const SMALL = { look: "quiet", className: "!h-6 !px-2 text-xs" } as const;

export function MemoryItem({ memory }: { memory: Memory }) {
  const {
    id: memory_id,
    agentName,
    importance,
    type,
    createdAt,
    content,
    tags,
    provenance,
    trustState,
    revision,
    archivedAt,
  } = memory;
  const about = { project_id: useTeam().project_id, memory_id };
  const [open, setOpen] = useState<"editor" | "history">();
  const close = () => setOpen(undefined);
  return (
    <li className={RECORD}>
      <div className="row">
        <span className="font-medium">
          <Person name={agentName} />
        </span>
        <Badge>{inWords(type)}</Badge>
        <Badge>{inWords(importance)} importance</Badge>
        <State is={trustState} />
        <span className="ml-auto">
          <Time at={createdAt} />
        </span>
      </div>
      {open === "editor" ? (
        <MemoryEditor memory={memory} onClose={close} />
      ) : (
        <>
          <Excerpt>{content}</Excerpt>
          <div className="row gap-x-0">
            <span className="meta mr-auto">{[origins[provenance], ...tags.map((tag) => `#${tag}`)].join(" · ")}</span>
            {revision > 1 && (
              <Button {...SMALL} onClick={() => setOpen("history")}>
                Revisions
              </Button>
            )}
            {archivedAt ? (
              <Action {...SMALL} run={() => call("memory_restore", about)}>
                Restore
              </Action>
            ) : (
              <ForOwner>
                {trustState !== "approved" && (
                  <Action {...SMALL} run={() => call("memory_approve", { ...about, expected_revision: revision })}>
                    Approve
                  </Action>
                )}
                <Button {...SMALL} onClick={() => setOpen("editor")}>
                  Update
                </Button>
                <Action {...SMALL} run={() => call("memory_archive", about)}>
                  Archive
                </Action>
              </ForOwner>
            )}
          </div>
        </>
      )}
      {open === "history" && <History memory_id={memory_id} onClose={close} />}
    </li>
  );
}
