import { useNavigate } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { withoutExcerptNote } from "../../../src/core/excerpt-note.ts";
import { TEAM_FILE } from "../../../src/core/vocabulary.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { teamPath } from "../api/team.ts";
import { WholeOutput } from "../graphs/whole-output.tsx";
import { Button } from "../ui/button.tsx";
import { Diff } from "../ui/diff.tsx";
import { Input, TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import type { Values } from "../ui/form-state.ts";
import { hostWords } from "../ui/host-words.ts";
import { Code, visible } from "../ui/markdown.tsx";
import { Notice } from "../ui/page.tsx";
import { Refusal } from "../ui/refusal.tsx";

type Plan = OutputOf<"team_apply">;

export const TeamChanges = ({ changes }: Pick<Plan, "changes">) =>
  [false, true].map((widens) => {
    const some = changes.filter((change) => change.widens === widens);
    return (
      some.length > 0 && (
        <div
          key={String(widens)}
          className={`grid grid-cols-1 gap-1 ${widens ? "rounded-md border border-warn/30 bg-warn/5 p-3" : ""}`}
        >
          {widens && <p className="font-medium">These let members do or spend more, or cannot be undone</p>}
          {some.map(({ text, diff }) => (
            <div key={text}>
              {visible(text)}
              {diff && <Diff text={diff} />}
            </div>
          ))}
        </div>
      )
    );
  });

/** Runs the setup and check on untouched code, once, as the page opens. */
function FirstCheck({ name }: { name: string }) {
  const navigate = useNavigate();
  const doctor = useChange(() => call("team_doctor", { project_id: name }));
  const { mutate } = doctor;
  useEffect(() => mutate(), [mutate]);
  return (
    <>
      <Notice tone="good">Made the team {name}.</Notice>
      {doctor.isPending && <p role="status">Running its setup and check on untouched code…</p>}
      {doctor.error && <Refusal error={doctor.error} />}
      {doctor.data?.checks.map(({ status, detail, cure, output, outputId }) => (
        <div key={detail} className="grid grid-cols-1 gap-1">
          <Notice tone={({ ok: "good", note: "plain", problem: "bad" } as const)[status]}>
            {hostWords([detail, cure].filter(Boolean).join(" "))}
          </Notice>
          {output && <Code>{withoutExcerptNote(output)}</Code>}
          {outputId && (
            <div>
              <WholeOutput id={outputId} />
            </div>
          )}
        </div>
      ))}
      <div className="row justify-end">
        <Button
          look="primary"
          onClick={() => navigate({ to: teamPath(name, doctor.data?.ok === false ? "/settings" : "/graphs") })}
        >
          {doctor.data?.ok === false ? "Change its settings" : "Go to the team"}
        </Button>
      </div>
    </>
  );
}

type Found = { workspace: string; proposal: OutputOf<"team_propose">; plan: Plan | undefined };

/** What `troupe init` does: it proposes a team for a repository, or takes the one that its file describes. */
export function RepositorySetup({
  repository,
  made,
  onMade,
}: {
  repository: string | null;
  made: string;
  onMade(name: string): Promise<void>;
}) {
  const [found, setFound] = useState<Found>();

  async function look({ text }: Values): Promise<void> {
    const workspace = text("workspace");
    const proposal = await call("team_propose", { workspace });
    setFound({
      workspace,
      proposal,
      plan: proposal.hasFile ? await call("team_apply", { workspace, dry_run: true }) : undefined,
    });
  }

  if (made) return <FirstCheck name={made} />;
  if (!found)
    return (
      <Form submit="Look at it" onSubmit={look}>
        <Input
          label="Repository"
          name="workspace"
          required
          defaultValue={repository ?? ""}
          placeholder="/path/to/repository"
          hint="A folder on the host's machine."
        />
      </Form>
    );
  const { workspace, proposal, plan } = found;
  const make = async ({ text }: Values) =>
    onMade(
      (
        await call(
          "team_apply",
          plan ? { workspace, fingerprint: plan.fingerprint } : { workspace, content: `${text("content")}\n` },
        )
      ).name,
    );
  return (
    <Form
      submit={plan && !plan.isNew ? "Apply" : "Make the team"}
      draft={`team file ${workspace}`}
      onSubmit={make}
      onCancel={() => setFound(undefined)}
    >
      {plan ? (
        <>
          <p>
            It has a {TEAM_FILE}, for the team {plan.name}.{plan.changes.length === 0 && " The team matches it."}
          </p>
          <TeamChanges changes={plan.changes} />
        </>
      ) : (
        <>
          <TextArea
            label={TEAM_FILE}
            name="content"
            rows={14}
            spellCheck={false}
            defaultValue={proposal.content}
            className="[&_textarea]:font-mono [&_textarea]:text-xs"
            hint="Change what you like. It is saved in the repository, for you to commit."
          />
          {proposal.notes.map((note) => (
            <Notice key={note}>{hostWords(note)}</Notice>
          ))}
        </>
      )}
      <p className="text-muted">This calls no model and spends nothing. It runs the setup and the check once.</p>
    </Form>
  );
}
