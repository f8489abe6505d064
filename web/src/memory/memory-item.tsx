import type { ReactNode } from "react";
import { useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { importances, memoryTypes } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Memory } from "../api/types.ts";
import { Person } from "../ui/avatar.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Action, Button, ForOwner } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import type { Fields } from "../ui/edits.ts";
import { Excerpt } from "../ui/excerpt.tsx";
import { Input, Select, TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { inWords, Time, worded } from "../ui/format.tsx";
import { noteDone } from "../ui/notes.ts";
import { QUOTED, VerdictButton } from "../ui/verdict.tsx";
import { reachInWords } from "./reach.ts";
import { RECORD, Revisions } from "./record.tsx";

export const memoryFields = (memory?: Memory): Fields => ({
  type: memory?.type ?? "learning",
  importance: memory?.importance ?? "medium",
  content: memory?.content ?? "",
  tags: memory?.tags.join(", ") ?? "",
});

export const MemoryFields = ({ children }: { children?: ReactNode }) => (
  <>
    <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">
      {children}
      <Select label="Type" name="type" choices={worded(memoryTypes)} />
      <Select label="Importance" name="importance" choices={worded(importances)} />
    </div>
    <TextArea label="Content" name="content" required />
    <Input
      label="Tags"
      name="tags"
      hint="A learning or pattern of high importance is given to its agent. Approved and tagged cross-team, it is given to all."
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

  return (
    <Form
      submit="Save"
      draft={`memory ${memory.id}`}
      saved={memoryFields(memory)}
      onDone={onClose}
      onCancel={onClose}
      onSubmit={(values) =>
        call("memory_update", { ...about, ...values.edited(memoryIn(values)), expected_revision: memory.revision })
      }
    >
      <MemoryFields />
      {memory.trustState === "approved" && <p className="meta">An edited memory must be approved again.</p>}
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
  const { team, project_id } = useTeam();
  const about = { project_id, memory_id };
  const [open, setOpen] = useState<"editor" | "history">();
  const close = () => setOpen(undefined);
  const opening = `"${clip(content, 60)}"`;
  const [archive, restore] = [() => call("memory_archive", about), () => call("memory_restore", about)];

  async function approve(): Promise<void> {
    noteDone(
      `Approved ${opening}. ${reachInWords(await call("memory_approve", { ...about, expected_revision: revision }), team)}.`,
    );
  }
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
            <span className="meta mr-auto">
              {[origins[provenance], reachInWords(memory, team), ...tags.map((tag) => `#${tag}`)].join(" · ")}
            </span>
            {revision > 1 && (
              <Button {...SMALL} onClick={() => setOpen("history")}>
                Revisions
              </Button>
            )}
            {archivedAt ? (
              <Action {...SMALL} run={restore} done={`Restored ${opening}.`} undo={archive}>
                Restore
              </Action>
            ) : (
              <ForOwner>
                {trustState !== "approved" && (
                  <Action {...SMALL} revision={revision} run={approve}>
                    Approve
                  </Action>
                )}
                <Button {...SMALL} onClick={() => setOpen("editor")}>
                  Update
                </Button>
                <Action {...SMALL} revision={revision} run={archive} done={`Archived ${opening}.`} undo={restore}>
                  Archive
                </Action>
              </ForOwner>
            )}
            <VerdictButton
              on={memory}
              button={{ ...SMALL, children: "Erase" }}
              title="Erase this memory for good"
              description="Its revisions and its copies in journals go too, and this cannot be undone. It is for a pasted secret. Otherwise archive it."
              submit="Erase for good"
              look="danger"
              success="Erased."
              onSubmit={() => call("memory_erase", about)}
            >
              {(shown) => (
                <div className={QUOTED}>
                  <Excerpt>{shown.content}</Excerpt>
                </div>
              )}
            </VerdictButton>
          </div>
        </>
      )}
      {open === "history" && <History memory_id={memory_id} onClose={close} />}
    </li>
  );
}
