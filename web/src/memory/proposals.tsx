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
import { FormButton } from "../ui/dialog.tsx";
import { Select, TextArea } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import { Fold } from "../ui/page.tsx";
import { RECORD, Ruling, TypeSelect } from "./record.tsx";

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
        <Select label="Replaces" name="replaces" none="Nothing" choices={active.map(({ id, title }) => [id, title])} />
      </Fold>
    </>
  );
}

export function Proposal({ entry }: { entry: Entry }) {
  const { project_id } = useTeam();
  const about = { project_id, entry_id: entry.id, expected_revision: entry.revision };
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
          <Action look="primary" run={() => call("decision_inbox_merge", about)}>
            Merge
          </Action>
          <FormButton
            button={{ children: "Promote" }}
            title="Promote to a decision"
            description={entry.title}
            submit="Promote"
            onSubmit={({ choice, given }) =>
              call("decision_inbox_merge", {
                ...about,
                type: choice("type", decisionTypes),
                supersedes_id: given("replaces"),
              })
            }
          >
            <PromoteFields entry={entry} />
          </FormButton>
          <FormButton
            button={{ children: "Reject" }}
            title="Reject this proposal"
            description="It stays on record, and its author is told."
            submit="Reject"
            look="danger"
            onSubmit={({ given }) => call("decision_inbox_reject", { ...about, reason: given("reason") })}
          >
            <TextArea label="Reason (optional)" name="reason" />
          </FormButton>
        </div>
      )}
    </li>
  );
}
