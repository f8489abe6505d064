import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { oneOf } from "../../../src/core/lists.ts";
import { decisionTypes } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Entry } from "../api/types.ts";
import { State } from "../ui/badge.tsx";
import { Action } from "../ui/button.tsx";
import { Select, TextArea } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import type { Values } from "../ui/form-state.ts";
import { noteDone } from "../ui/notes.ts";
import { Fold } from "../ui/page.tsx";
import { VerdictButton } from "../ui/verdict.tsx";
import { Quoted, RECORD, Ruling, TypeSelect } from "./record.tsx";

function PromoteFields({ entry }: { entry: Entry }) {
  const [query, setQuery] = useState("");
  const active =
    useRead(
      "decision_list",
      { project_id: useTeam().project_id, query, latest: true },
      { placeholderData: keepPreviousData },
    ).data?.items ?? [];
  return (
    <>
      <TypeSelect value={oneOf(decisionTypes, entry.type) ?? "technical"} />
      <Fold summary="It replaces an earlier decision">
        <SearchBox label="Find a decision" value={query} onSearch={setQuery} />
        <Select
          label="Replaces"
          name="supersedes_id"
          none="Nothing"
          choices={active.map(({ id, title }) => [id, title])}
        />
      </Fold>
    </>
  );
}

export function Proposal({ entry }: { entry: Entry }) {
  const { project_id } = useTeam();
  const about = ({ id, revision }: Entry) => ({ project_id, entry_id: id, expected_revision: revision });

  async function merge(shown: Entry, values?: Values): Promise<void> {
    const choices = { type: values?.choice("type", decisionTypes), supersedes_id: values?.given("supersedes_id") };
    const { decisionId } = await call("decision_inbox_merge", { ...about(shown), ...choices });
    const archive = () => call("decision_update", { project_id, decision_id: decisionId ?? "", status: "archived" });
    noteDone(`"${shown.title}" is now a decision.`, archive, "Archive it");
  }
  const isPending = entry.status === "pending";
  return (
    <li aria-label={entry.title} className={RECORD}>
      <Ruling record={entry} title={entry.title} badges={<State is={isPending ? "proposed" : entry.status} />} />
      {entry.status === "rejected" && (
        <p className="text-muted">
          Rejected by {entry.closedBy}
          {entry.reason ? `: ${entry.reason}` : "."}
        </p>
      )}
      {isPending && (
        <div className="row empty:hidden">
          <Action look="primary" revision={entry.revision} run={() => merge(entry)}>
            Merge
          </Action>
          <VerdictButton
            on={entry}
            button={{ children: "Promote" }}
            title="Promote to a decision"
            submit="Promote"
            onSubmit={merge}
          >
            {(shown) => (
              <>
                <Quoted record={shown} />
                <PromoteFields entry={shown} />
              </>
            )}
          </VerdictButton>
          <VerdictButton
            on={entry}
            button={{ children: "Reject" }}
            title="Reject this proposal"
            description="It stays on record, and its author is told."
            submit="Reject"
            look="danger"
            success={`Rejected "${entry.title}".`}
            onSubmit={(shown, { given }) => call("decision_inbox_reject", { ...about(shown), reason: given("reason") })}
          >
            {(shown) => (
              <>
                <Quoted record={shown} />
                <TextArea label="Reason (optional)" name="reason" />
              </>
            )}
          </VerdictButton>
        </div>
      )}
    </li>
  );
}
