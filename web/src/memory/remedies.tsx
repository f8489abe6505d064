import { Link } from "@tanstack/react-router";
import type { OmissionReason } from "../../../src/core/vocabulary.ts";
import type { InputOf, OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import type { Decision, Entry, Memory } from "../api/types.ts";
import { buttonClass } from "../ui/button.tsx";
import { VerdictButton } from "../ui/verdict.tsx";
import { Quoted } from "./record.tsx";

export type Omission = OutputOf<"context_preview">["omitted"][number];

interface Fix<Subject> {
  label: string;
  /** What follows from it, which is often more than this one agent's context. */
  effect: string;
  run(shown: Subject): Promise<unknown>;
}

/** The list shows only a record's opening, so a remedy first shows the whole of it. */
const RemedyButton = <Subject extends Memory | Decision | Entry>({
  on,
  remedy,
}: {
  on: Subject | undefined;
  remedy: Fix<Subject> | undefined;
}) =>
  on &&
  remedy && (
    <VerdictButton
      on={on}
      button={{ children: remedy.label }}
      title={remedy.label}
      description={remedy.effect}
      submit={remedy.label}
      onSubmit={remedy.run}
    >
      {(shown) => <Quoted record={shown} />}
    </VerdictButton>
  );

function MemoryRemedy({ id, reason, agent }: Omission & { agent: string }) {
  const about = { project_id: useTeam().project_id, memory_id: id };
  const memory = useRead("memory_get", about).data;
  const edit =
    (change: Pick<InputOf<"memory_update">, "type" | "importance" | "tags">) =>
    ({ revision }: Memory) =>
      call("memory_update", { ...about, expected_revision: revision, ...change });
  const approve: Fix<Memory> = {
    label: "Approve",
    effect: "You vouch for this text.",
    run: ({ revision }) => call("memory_approve", { ...about, expected_revision: revision }),
  };
  const remedies: Partial<Record<OmissionReason, Fix<Memory>>> = {
    legacy: approve,
    "not-approved": approve,
    archived: { label: "Restore", effect: "Searches find it again.", run: () => call("memory_restore", about) },
    "wrong-type": {
      label: "Make it a learning",
      effect: "It will count as a lasting lesson.",
      run: edit({ type: "learning" }),
    },
    "not-high-importance": {
      label: "Raise importance",
      effect: `It will be given to ${memory?.agentName}.`,
      run: edit({ importance: "high" }),
    },
    "not-cross-team": {
      label: "Tag cross-team",
      effect: "Once it is approved, it will be given to every member.",
      run: edit({ tags: [...(memory?.tags ?? []), "cross-team"] }),
    },
  };
  // Core context says who its agent is, which would be false if it were told to anybody else.
  const isAboutAnother = memory?.type === "core_context" && memory.agentName !== agent;
  return !isAboutAnother && <RemedyButton on={memory} remedy={remedies[reason]} />;
}

function DecisionRemedy({ id, reason }: Omission) {
  const { project_id } = useTeam();
  const decision = useRead("decision_get", { project_id, decision_id: id }).data;
  const about = ({ revision }: Decision) => ({ project_id, decision_id: id, expected_revision: revision });
  const reinstate: Fix<Decision> = {
    label: "Reinstate",
    effect: "It applies again, in place of any decision that replaced it.",
    run: (shown) => call("decision_update", { ...about(shown), status: "active" }),
  };
  const remedies: Partial<Record<OmissionReason, Fix<Decision>>> = {
    legacy: {
      label: "Approve",
      effect: "You vouch for this text.",
      run: (shown) => call("decision_approve", about(shown)),
    },
    archived: reinstate,
    superseded: reinstate,
    "not-a-boundary": {
      label: "Make it architectural",
      effect: "It becomes a boundary, which every member is told on every turn.",
      run: (shown) => call("decision_approve", { ...about(shown), type: "architectural" }),
    },
  };
  return <RemedyButton on={decision} remedy={remedies[reason]} />;
}

function ProposalRemedy({ id }: Omission) {
  const about = { project_id: useTeam().project_id, entry_id: id };
  const run = ({ revision }: Entry) => call("decision_inbox_merge", { ...about, expected_revision: revision });
  return (
    <RemedyButton
      on={useRead("decision_inbox_get", about).data}
      remedy={{ label: "Merge", effect: "It becomes a decision.", run }}
    />
  );
}

/** What would get a record past the rule that kept it out. Another rule may then apply. */
export function Remedy({ omission, agent }: { omission: Omission; agent: string }) {
  const { path } = useTeam();
  const { kind, reason } = omission;
  if (!useMayChange() || reason === "decisions-only") return null;
  if (reason === "held")
    return (
      <Link to="/approvals" className={buttonClass()}>
        Review in Approvals
      </Link>
    );
  if (reason === "over-budget" || reason === "title-only")
    return (
      <Link to={path("/settings")} className={buttonClass()}>
        Raise the budget
      </Link>
    );
  if (kind === "memory") return <MemoryRemedy {...omission} agent={agent} />;
  return kind === "decision" ? <DecisionRemedy {...omission} /> : <ProposalRemedy {...omission} />;
}
