import { PlusIcon } from "lucide-react";
import { useState } from "react";
import { decisionTypes } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Decision } from "../api/types.ts";
import { Action } from "../ui/button.tsx";
import { FormButton, FormDialog, Opens } from "../ui/dialog.tsx";
import { Input, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { useRevision } from "../ui/race.tsx";
import { TypeSelect } from "./record.tsx";

const DecisionFields = ({ decision }: { decision?: Decision }) => (
  <>
    <Input label="Title" name="title" required maxLength={200} defaultValue={decision?.title} />
    <TextArea label="Content" name="content" required rows={4} defaultValue={decision?.content} />
    <TextArea label="Rationale" name="rationale" rows={2} defaultValue={decision?.rationale ?? ""} />
  </>
);

const wordingIn = ({ text }: Values) => ({
  title: text("title"),
  content: text("content"),
  rationale: text("rationale"),
});

export function NewDecision({ replaces }: { replaces?: Decision }) {
  const { project_id } = useTeam();
  return (
    <FormButton
      button={replaces ? { children: "Supersede" } : { icon: PlusIcon, children: "New decision" }}
      title={replaces ? "Supersede this decision" : "New decision"}
      description={replaces && "The old one stays in the ledger, and members are told that it no longer applies."}
      submit={replaces ? "Supersede" : "Record decision"}
      onSubmit={(values) =>
        call("decision_create", {
          project_id,
          ...wordingIn(values),
          type: values.choice("type", decisionTypes) ?? "technical",
          supersedes_id: replaces?.id,
        })
      }
    >
      <DecisionFields decision={replaces} />
      <TypeSelect value={replaces?.type} />
    </FormButton>
  );
}

function Rewording({ decision, onClose }: { decision: Decision; onClose(): void }) {
  const about = { project_id: useTeam().project_id, decision_id: decision.id };
  const { save, theirs } = useRevision(decision, () => call("decision_get", about));
  const [opened] = useState(decision);
  return (
    <FormDialog
      title="Edit decision"
      submit="Save"
      onClose={onClose}
      onSubmit={(values) =>
        save((expected_revision) => call("decision_update", { ...about, ...wordingIn(values), expected_revision }))
      }
    >
      <DecisionFields decision={opened} />
      {theirs}
    </FormDialog>
  );
}

export function DecisionActions({ decision }: { decision: Decision }) {
  const { id: decision_id, revision: expected_revision, status, trustState, type } = decision;
  const about = { project_id: useTeam().project_id, decision_id, expected_revision };
  const isLegacy = trustState === "legacy";
  if (status !== "active")
    return (
      <div className="row empty:hidden">
        <Action run={() => call("decision_update", { ...about, status: "active" })}>Reinstate</Action>
      </div>
    );
  return (
    <div className="row empty:hidden">
      <FormButton
        button={{ children: isLegacy ? "Approve" : "Change type", look: isLegacy ? "primary" : "plain" }}
        title={isLegacy ? "Approve this decision" : "Change its type"}
        description={decision.title}
        submit={isLegacy ? "Approve" : "Save"}
        onSubmit={({ choice }) => call("decision_approve", { ...about, type: choice("type", decisionTypes) })}
      >
        <TypeSelect value={type} />
      </FormButton>
      <Opens dialog={(close) => <Rewording decision={decision} onClose={close} />}>Edit</Opens>
      <NewDecision replaces={decision} />
      <Action run={() => call("decision_update", { ...about, status: "archived" })}>Archive</Action>
    </div>
  );
}
