import { PlusIcon } from "lucide-react";
import { useState } from "react";
import { listOf } from "../../../src/core/text.ts";
import type { CastIntent } from "../../../src/core/vocabulary.ts";
import type { InputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { CastProposal } from "../api/types.ts";
import { RoleSelect } from "../teams/member-dialogs.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Action, Button } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { CARD_CHOICE, Check, Group, Input, TextArea } from "../ui/fields.tsx";
import { inWords } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Notice, Section } from "../ui/page.tsx";
import { Refusal } from "../ui/refusal.tsx";

type Amendment = Pick<InputOf<"cast_amend">, "remove" | "intent" | "edits" | "add_role_ids">;
type Amend = (amendment: Amendment) => Promise<CastProposal>;
type Part = CastProposal["members"][number];

const EditPart = ({ part: { name, roleTitle, charter }, amend }: { part: Part; amend: Amend }) => (
  <FormButton
    button={{ children: "Edit" }}
    title={`Edit ${name}`}
    description="A name is permanent once the team is cast."
    shape="wide"
    submit="Save"
    saved={{ "edits.0.new_name": name, "edits.0.role_title": roleTitle, "edits.0.charter": charter }}
    onSubmit={({ isEdited, text }) => {
      const edited = (field: string) => (isEdited(`edits.0.${field}`) ? text(`edits.0.${field}`) : undefined);
      return amend({
        edits: [{ name, new_name: edited("new_name"), role_title: edited("role_title"), charter: edited("charter") }],
      });
    }}
  >
    <div className="grid gap-4 sm:grid-cols-2">
      <Input label="Name" name="edits.0.new_name" required />
      <Input label="Role title" name="edits.0.role_title" required />
    </div>
    <TextArea label="Charter" name="edits.0.charter" rows={12} required />
  </FormButton>
);

function ProposedMember({ member, isKept, amend }: { member: Part; isKept: boolean; amend: Amend }) {
  const { name, roleId, roleTitle, summary, justification, charter } = member;
  const [showsCharter, setShowsCharter] = useState(false);
  async function putBack(): Promise<void> {
    const added = (await amend({ add_role_ids: [roleId] })).members.at(-1);
    if (added && !isKept)
      await amend({ edits: [{ name: added.name, new_name: name, role_title: roleTitle, charter }] });
  }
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
          {!isKept && <EditPart part={member} amend={amend} />}
          <Action
            look="quiet"
            done={`Took ${name} out of the proposal.`}
            run={() => amend({ remove: [name] })}
            undo={putBack}
          >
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
        <Notice key={warning}>{hostWords(warning)}</Notice>
      ))}
      {proposal.isFallback && (
        <Notice tone="plain" action={<Button onClick={onBack}>Back to try again</Button>}>
          The model will be asked afresh.
        </Notice>
      )}
      {rationale && (
        <Section title="Why this team">
          <p>{rationale}</p>
        </Section>
      )}
      <Section
        title="Review proposal"
        caption={`Names are from ${inWords(universe)}. Nothing has changed yet.`}
        actions={
          <FormButton
            button={{ icon: PlusIcon, children: "Add a role" }}
            title="Add a role"
            submit="Add"
            onSubmit={({ text }) => amend({ add_role_ids: [text("role_id")] })}
          >
            <RoleSelect label="Role" />
          </FormButton>
        }
      >
        <ul className="grid grid-cols-1 gap-3">
          {members.map((member) => (
            <ProposedMember
              key={member.name}
              member={member}
              isKept={intent === "recast" && member.keeps !== null}
              amend={amend}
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
      {choice.error && <Refusal error={choice.error} />}
      <div className="row sticky bottom-0 justify-end border-t bg-page py-3">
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
