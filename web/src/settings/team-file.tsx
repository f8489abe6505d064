import { TEAM_FILE } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { TeamChanges } from "../teams/repository-setup.tsx";
import { Button } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Form } from "../ui/form.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Code } from "../ui/markdown.tsx";
import { Notice, Section } from "../ui/page.tsx";
import { Refusal } from "../ui/refusal.tsx";

export function TeamFile() {
  const { team, project_id } = useTeam();
  const workspace = team.workspace ?? "";
  const read = useRead("team_file", { project_id });
  const compare = useChange(() => call("team_apply", { workspace, name: team.name, dry_run: true }));
  const plan = compare.data;
  const save = (
    <FormButton
      button={{ children: "Save to the workspace" }}
      title={`Save ${TEAM_FILE}`}
      description="It replaces the file in the workspace, if there is one, with what is shown here."
      submit="Save"
      success="Saved. Commit it, so that others get the same team."
      onSubmit={() => call("team_file", { project_id, save: true, overwrite: true })}
    />
  );
  return (
    <>
      {team.workspace && (
        <Section
          title={`Apply ${TEAM_FILE}`}
          caption="Members can edit the file, so it takes effect only when you apply it."
          actions={
            <Button pending={compare.isPending} onClick={() => compare.mutate()}>
              Show the difference
            </Button>
          }
        >
          {compare.error && <Refusal error={compare.error} />}
          {plan?.changes.length === 0 && <Notice tone="good">The team matches the file.</Notice>}
          {plan && plan.changes.length > 0 && (
            <Form
              submit="Apply"
              success="Applied."
              onSubmit={() => call("team_apply", { workspace, name: team.name, fingerprint: plan.fingerprint })}
              onDone={compare.reset}
            >
              <TeamChanges changes={plan.changes} />
            </Form>
          )}
        </Section>
      )}
      <Section title="The team as a file" actions={team.workspace && save}>
        <Loaded read={read}>
          {({ content, notes }) => (
            <>
              {notes.map((note) => (
                <Notice key={note} tone="plain">
                  {hostWords(note)}
                </Notice>
              ))}
              <Code>{content}</Code>
            </>
          )}
        </Loaded>
      </Section>
    </>
  );
}
