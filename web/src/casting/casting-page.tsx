import { useNavigate } from "@tanstack/react-router";
import { oneOf } from "../../../src/core/lists.ts";
import { listOf, plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { CastProposal } from "../api/types.ts";
import { WillApply } from "../teams/applied-settings.tsx";
import { StaffingFields, staffingIn } from "../teams/staffing-fields.tsx";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/form.tsx";
import { hostWords } from "../ui/host-words.ts";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { OwnerOnly } from "../ui/owner-only.tsx";
import { Facts, Notice, Page, Section } from "../ui/page.tsx";
import { useBrief } from "./brief.ts";
import { CastStep } from "./cast-step.tsx";
import { ReviewStep } from "./review-step.tsx";

const steps = { cast: "Cast", review: "Review proposal", confirm: "Confirm" };

function ConfirmStep({
  proposal,
  onBack,
  onCast,
}: {
  proposal: CastProposal;
  onBack(): void;
  onCast(): Promise<void>;
}) {
  const { project_id } = useTeam();
  const { proposalId, members, intent, needsIntent, wouldRetire } = proposal;
  const isRecast = needsIntent && intent === "recast";
  const joining = members.filter(({ keeps }) => !(isRecast && keeps)).map(({ name }) => name);
  const fate = !needsIntent
    ? "The Coordinator and the Scribe come with them."
    : isRecast
      ? "The existing team will be replaced."
      : "The existing team will be augmented.";
  return (
    <Section title="Cast team" caption={`${plural(joining.length, "member")} will be created. ${fate}`}>
      <div className="card p-4">
        <Form
          submit="Cast team"
          extra={
            <Button className="mr-auto" onClick={onBack}>
              Back
            </Button>
          }
          onSubmit={(values) =>
            call("team_cast", { project_id, confirm_proposal_id: proposalId, ...staffingIn(values) }).then(onCast)
          }
        >
          <Facts
            facts={{
              Joining: listOf(joining),
              Staying: isRecast && listOf(members.flatMap(({ keeps }) => keeps ?? [])),
              Retiring: isRecast && listOf(wouldRetire),
            }}
          />
          <div className="grid gap-4 border-t pt-4 sm:grid-cols-2">
            <StaffingFields inherit="As the team" />
          </div>
          <WillApply />
        </Form>
      </div>
    </Section>
  );
}

export function CastingPage() {
  const { team, project_id, path } = useTeam();
  const navigate = useNavigate();
  const { brief, edit, clear } = useBrief();
  const [wanted] = useUrlState("step", "cast");
  const step = (brief.proposed && oneOf(["review", "confirm"], wanted)) || "cast";
  const go = (to: keyof typeof steps) => () => void navigate({ to: ".", search: { step: to } });
  const read = useRead("cast_get", { project_id, proposal_id: brief.proposed?.id ?? "" }, { enabled: step !== "cast" });
  const finish = () => navigate({ to: path("/team") }).then(clear);
  return (
    <Page title="Cast a team" trail={[[team.name, path("")], ["Team", path("/team")], ["Cast"]]}>
      <ol aria-label="Steps" className="row gap-x-5">
        {Object.entries(steps).map(([key, label], index) => (
          <li
            key={key}
            aria-current={key === step ? "step" : undefined}
            className="group flex items-center gap-2 text-muted aria-[current]:font-medium aria-[current]:text-ink"
          >
            <span className="grid size-5 place-items-center rounded-full bg-wash text-xs group-aria-[current]:bg-fill group-aria-[current]:text-white">
              {index + 1}
            </span>
            {label}
          </li>
        ))}
      </ol>
      <OwnerOnly can="cast members">
        {step === "cast" ? (
          <CastStep brief={brief} edit={edit} onProposed={go("review")} />
        ) : read.error ? (
          <Notice tone="bad" action={<Button onClick={go("cast")}>Back to your choices</Button>}>
            {hostWords(read.error.message)}
          </Notice>
        ) : (
          <Loaded read={read}>
            {(proposal) =>
              step === "review" ? (
                <ReviewStep proposal={proposal} onBack={go("cast")} onNext={go("confirm")} />
              ) : (
                <ConfirmStep proposal={proposal} onBack={go("review")} onCast={finish} />
              )
            }
          </Loaded>
        )}
      </OwnerOnly>
    </Page>
  );
}
