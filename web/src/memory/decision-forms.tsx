import { PlusIcon } from "lucide-react";
import { decisionTypes } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useTeam } from "../api/team.ts";
import type { Decision } from "../api/types.ts";
import { Action } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import type { Fields } from "../ui/edits.ts";
import { Input, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { VerdictButton } from "../ui/verdict.tsx";
import { Quoted, TypeSelect } from "./record.tsx";

const DecisionFields = () => (
  <>
    <Input label="Title" name="title" required maxLength={200} />
    <TextArea label="Content" name="content" required rows={4} />
    <TextArea label="Rationale" name="rationale" rows={2} />
  </>
);

const wordingOf = ({ title, content, rationale }: Decision): Fields => ({ title, content, rationale: rationale ?? "" });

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
      draft={`decision after ${replaces?.id ?? "none"}`}
      initial={replaces && wordingOf(replaces)}
      onSubmit={(values) =>
        call("decision_create", {
          project_id,
          ...wordingIn(values),
          type: values.choice("type", decisionTypes) ?? "technical",
          supersedes_id: replaces?.id,
        })
      }
    >
      <DecisionFields />
      <TypeSelect value={replaces?.type} />
    </FormButton>
  );
}

export function DecisionActions({ decision }: { decision: Decision }) {
  const { id: decision_id, revision: expected_revision, status, trustState, title } = decision;
  const about = { project_id: useTeam().project_id, decision_id, expected_revision };
  const setStatus = (next: "active" | "archived", { revision }: Decision) =>
    call("decision_update", { ...about, expected_revision: revision, status: next });
  const isLegacy = trustState === "legacy";
  if (status !== "active")
    return (
      <div className="row empty:hidden">
        <Action revision={expected_revision} done={`Reinstated "${title}".`} run={() => setStatus("active", decision)}>
          Reinstate
        </Action>
      </div>
    );
  return (
    <div className="row empty:hidden">
      <VerdictButton
        on={decision}
        button={{ children: isLegacy ? "Approve" : "Change type", look: isLegacy ? "primary" : "plain" }}
        title={isLegacy ? "Approve this decision" : "Change its type"}
        submit={isLegacy ? "Approve" : "Save"}
        onSubmit={(shown, { choice }) =>
          call("decision_approve", { ...about, expected_revision: shown.revision, type: choice("type", decisionTypes) })
        }
      >
        {(shown) => (
          <>
            <Quoted record={shown} />
            <TypeSelect value={shown.type} />
          </>
        )}
      </VerdictButton>
      <FormButton
        button={{ children: "Edit" }}
        title="Edit decision"
        submit="Save"
        draft={`decision ${decision_id}`}
        saved={wordingOf(decision)}
        onSubmit={(values) => call("decision_update", { ...about, ...values.edited(wordingIn(values)) })}
      >
        <DecisionFields />
      </FormButton>
      <NewDecision replaces={decision} />
      <Action
        revision={expected_revision}
        run={() => setStatus("archived", decision)}
        done={`Archived "${title}".`}
        undo={(archived) => setStatus("active", archived)}
      >
        Archive
      </Action>
    </div>
  );
}
