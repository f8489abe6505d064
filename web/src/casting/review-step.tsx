import { useState } from "react";
import { listOf } from "../../../src/core/text.ts";
import type { CastIntent } from "../../../src/core/vocabulary.ts";
import type { InputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { CastProposal } from "../api/types.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Action, Button } from "../ui/button.tsx";
import { CARD_CHOICE, Check, Group } from "../ui/fields.tsx";
import { inWords } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notice, Section } from "../ui/page.tsx";

type Amendment = Pick<InputOf<"cast_amend">, "remove" | "intent">;

function ProposedMember({
  member,
  isKept,
  remove,
}: {
  member: CastProposal["members"][number];
  isKept: boolean;
  remove(): Promise<unknown>;
}) {
  const { name, roleTitle, summary, justification, charter } = member;
  const [showsCharter, setShowsCharter] = useState(false);
  return (
    <li aria-label={name} className="card grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap gap-3">
        <Avatar name={name} size="large" />
        <div className="min-w-48 flex-1">
          <p className="row">
            <span className="font-semibold">{name}</span>
            <span className="text-muted">{roleTitle}</span>
            {isKept && <Badge tone="good">Stays</Badge>}
          </p>
          <p>{summary}</p>
          {justification && <p className="text-muted">{justification}</p>}
        </div>
        <div className="row self-start">
          <Button aria-expanded={showsCharter} onClick={() => setShowsCharter(!showsCharter)}>
            {showsCharter ? "Hide charter" : "View charter"}
          </Button>
          <Action look="quiet" run={remove}>
            Remove
          </Action>
        </div>
      </div>
      {showsCharter && (
        <div className="rounded-md bg-side p-4">
          <Markdown isWrapped>{charter}</Markdown>
        </div>
      )}
    </li>
  );
}

export function ReviewStep({ proposal, onBack, onNext }: { proposal: CastProposal; onBack(): void; onNext(): void }) {
  const { project_id } = useTeam();
  const {
    proposalId: proposal_id,
    members,
    warnings,
    rationale,
    needsIntent,
    intent,
    wouldRetire,
    universe,
  } = proposal;
  const amend = (amendment: Amendment) => call("cast_amend", { project_id, proposal_id, ...amendment });
  const choice = useChange((chosen: CastIntent) => amend({ intent: chosen }));
  const option = (value: CastIntent, label: string, hint: string) => (
    <Check
      type="radio"
      name="intent"
      className={CARD_CHOICE}
      label={label}
      hint={hint}
      checked={(choice.isPending ? choice.variables : intent) === value}
      onChange={() => choice.mutate(value)}
    />
  );
  const missing =
    members.length === 0
      ? "The proposal needs at least one member"
      : needsIntent && !intent && "Choose Augment or Recast";
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      {rationale && (
        <Section title="Why this team">
          <p>{rationale}</p>
        </Section>
      )}
      <Section title="Review proposal" caption={`Names are from ${inWords(universe)}. Nothing has changed yet.`}>
        <ul className="grid grid-cols-1 gap-3">
          {members.map((member) => (
            <ProposedMember
              key={member.name}
              member={member}
              isKept={intent === "recast" && member.keeps !== null}
              remove={() => amend({ remove: [member.name] })}
            />
          ))}
        </ul>
      </Section>
      {needsIntent && (
        <Group label="An existing team is present. How would you like to proceed?" className="sm:grid-cols-2">
          {option("augment", "Augment — add new members to the existing team", "Everybody stays.")}
          {option(
            "recast",
            "Recast — replace the existing team",
            wouldRetire.length > 0
              ? `This retires ${listOf(wouldRetire)}.`
              : "Every member's role stays, so nobody is retired.",
          )}
        </Group>
      )}
      {choice.error && <Notice tone="bad">{choice.error.message}</Notice>}
      <div className="row justify-end">
        <Button className="mr-auto" onClick={onBack}>
          Back
        </Button>
        <Button look="primary" missing={missing} pending={choice.isPending} onClick={onNext}>
          Continue
        </Button>
      </div>
    </>
  );
}
