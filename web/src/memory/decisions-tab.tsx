import { ScaleIcon } from "lucide-react";
import { oneOf } from "../../../src/core/lists.ts";
import { coordinatorMayReview, decisionStatuses, decisionTypes, trustStates } from "../../../src/core/vocabulary.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Entry } from "../api/types.ts";
import { SearchBox, UrlFilter } from "../ui/filters.tsx";
import { worded } from "../ui/format.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded, Paged, ROWS, ShowMore } from "../ui/loaded.tsx";
import { Empty, Section } from "../ui/page.tsx";
import { DecisionBadges, DecisionDrawer, DecisionLink } from "./decision-drawer.tsx";
import { NewDecision } from "./decision-forms.tsx";
import { Proposal } from "./proposals.tsx";
import { RECORD, Ruling } from "./record.tsx";

const views = [
  ["superseded", "Superseded"],
  ["archived", "Archived"],
  ["rejected", "Rejected proposals"],
  ["all", "All decisions"],
] as const;

export function DecisionsTab() {
  const { team, active, project_id } = useTeam();
  const [query, setQuery] = useUrlState("q");
  const [[view], [kind], [trust]] = [useUrlState("view"), useUrlState("kind"), useUrlState("standing")];
  const [openId, setOpenId] = useUrlState("decision");
  const type = oneOf(decisionTypes, kind);
  const isRejected = view === "rejected";
  const entries = usePages("decision_inbox_list", {
    project_id,
    query,
    type,
    status: isRejected ? "rejected" : "pending",
    limit: 20,
  });
  const decisions = usePages("decision_list", {
    project_id,
    query,
    type,
    status: oneOf([...decisionStatuses, "all"], view),
    trust_state: oneOf(trustStates, trust),
    latest: true,
    limit: 30,
  });
  const isFiltered = Boolean(query || view || kind || trust);

  const hasProposals = !view && Boolean(entries.data?.length || entries.error);
  const awaitsCoordinator = ({ type }: Entry) =>
    active.length > 0 && team.autoReview && coordinatorMayReview(team.reviewer, type);
  const awaiting = (whom: string, some: Entry[]) =>
    some.length > 0 && (
      <Section
        title={`Proposed — awaiting ${whom}`}
        caption="Review pending proposals and merge, promote, or reject them."
      >
        <ul className={ROWS}>
          {some.map((entry) => (
            <Proposal key={entry.id} entry={entry} />
          ))}
        </ul>
      </Section>
    );
  return (
    <>
      <div className="row">
        <SearchBox label="Search decisions" value={query} onSearch={setQuery} />
        <UrlFilter name="view" label="Status" none="Active" choices={views} />
        <UrlFilter name="kind" label="Filter by type" none="Any type" choices={worded(decisionTypes)} />
        <UrlFilter name="standing" label="Filter by trust" none="Any trust" choices={worded(["approved", "legacy"])} />
        <NewDecision />
      </div>
      {hasProposals && (
        <Loaded read={entries}>
          {(pending) => (
            <>
              {awaiting(
                "the owner",
                pending.filter((entry) => !awaitsCoordinator(entry)),
              )}
              {awaiting("Coordinator", pending.filter(awaitsCoordinator))}
              <ShowMore list={entries} />
            </>
          )}
        </Loaded>
      )}
      {isRejected ? (
        <Section title="Rejected proposals" caption="They have no authority, and stay on record.">
          <Paged list={entries} empty={<Empty title="No proposal has been rejected" />}>
            {(entry) => <Proposal key={entry.id} entry={entry} />}
          </Paged>
        </Section>
      ) : decisions.data?.length === 0 ? (
        !hasProposals && (
          <Empty icon={ScaleIcon} title={isFiltered ? "No decision matches" : "No decisions recorded yet"}>
            {!isFiltered && "Members propose what should outlast their work, and you accept it here."}
          </Empty>
        )
      ) : (
        <Section title="Finalized decisions">
          <Paged list={decisions} empty={null}>
            {(decision) => (
              <li key={decision.id} aria-label={decision.title} className={RECORD}>
                <Ruling
                  record={decision}
                  title={<DecisionLink id={decision.id}>{decision.title}</DecisionLink>}
                  badges={<DecisionBadges decision={decision} />}
                />
              </li>
            )}
          </Paged>
        </Section>
      )}
      {openId && <DecisionDrawer key={openId} id={openId} onClose={() => setOpenId("")} />}
    </>
  );
}
