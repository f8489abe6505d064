import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { oneOf } from "../../../src/core/lists.ts";
import { boundaryTypes } from "../../../src/core/vocabulary.ts";
import { usePages, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Decision } from "../api/types.ts";
import { Badge, State } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, ROWS } from "../ui/loaded.tsx";
import { Facts, Fold } from "../ui/page.tsx";
import { DecisionActions } from "./decision-forms.tsx";
import { Proposal } from "./proposals.tsx";
import { RECORD, Revisions, Ruling } from "./record.tsx";

export const DecisionLink = ({ id, children }: { id: string; children: ReactNode }) => (
  <Link
    to={useTeam().path("/memories")}
    search={(old: object) => ({ ...old, decision: id })}
    className="hover:underline"
  >
    {children}
  </Link>
);

export const DecisionBadges = ({ decision: { status, trustState, type } }: { decision: Decision }) => (
  <>
    {status !== "active" && <State is={status} />}
    {trustState === "legacy" ? (
      <State is="legacy" />
    ) : (
      status === "active" && oneOf(boundaryTypes, type) && <Badge tone="accent">Boundary</Badge>
    )}
  </>
);

function Origin({ entry_id }: { entry_id: string }) {
  const read = useRead("decision_inbox_get", { project_id: useTeam().project_id, entry_id });
  return (
    <Fold summary="The proposal that it came from">
      <Loaded read={read}>
        {(entry) => (
          <ul className={ROWS}>
            <Proposal entry={entry} />
          </ul>
        )}
      </Loaded>
    </Fold>
  );
}

export function DecisionDrawer({ id, onClose }: { id: string; onClose(): void }) {
  const { project_id, path } = useTeam();
  const read = useRead("decision_get", { project_id, decision_id: id });
  const revisions = usePages("decision_revisions", { project_id, decision_id: id });
  const link = (to: string, words: string) => (
    <p key={to} className="link">
      <DecisionLink id={to}>{words}</DecisionLink>
    </p>
  );
  return (
    <Dialog title={read.data?.title ?? "Decision"} shape="drawer" onClose={onClose}>
      <Loaded read={read}>
        {(decision) => (
          <>
            <div className={RECORD}>
              <Ruling record={decision} badges={<DecisionBadges decision={decision} />} />
            </div>
            <DecisionActions decision={decision} />
            <Facts
              facts={{
                "Approved by": decision.approvedBy ?? "Nobody yet, so it reaches no prompt",
                Thread: decision.topic && (
                  <Link to={path("")} search={{ topic: decision.topic }} className="link">
                    #{decision.topic}
                  </Link>
                ),
                Contract: decision.contractId && (
                  <Link to={path("")} search={{ contract: decision.contractId }} className="link">
                    Open the contract
                  </Link>
                ),
                Replaces: decision.supersedes.length > 0 && decision.supersedes.map((old) => link(old.id, old.title)),
                "Replaced by": decision.supersededById && link(decision.supersededById, "A later decision"),
              }}
            />
            {decision.entryId && <Origin entry_id={decision.entryId} />}
            {decision.revision > 1 && (
              <Fold summary="Revisions">
                <Revisions list={revisions} />
              </Fold>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
