import { useEffect, useState } from "react";
import { call, isFailure } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import type { Member } from "../api/types.ts";
import { Comparison } from "../ui/diff.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { useKept } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Fold, Notice, Section } from "../ui/page.tsx";
import { RACE_LOST } from "../ui/race.tsx";

/** Saves against the text that the edit began from. If that has changed, it says so once and keeps what was typed. */
function CharterForm({ name, own }: { name: string; own: string }) {
  const { project_id } = useTeam();
  const [base, setBase] = useState(own);
  const [draft, setDraft] = useKept(`charter ${project_id} ${name}`, "", sessionStorage);
  const [isConflict, setConflict] = useState(false);
  async function save(): Promise<void> {
    await call("team_member_update", { project_id, member_name: name, charter: draft, expected_charter: base }).catch(
      (error) => {
        if (!isFailure(error, "conflict")) throw error;
        setConflict(true);
        throw new Error(RACE_LOST);
      },
    );
    setBase(draft);
    setDraft("");
    setConflict(false);
  }
  useEffect(() => {
    if (isConflict || !draft) setBase(own);
  }, [isConflict, draft, own]);
  return (
    <Form
      submit="Save charter"
      success="Saved. It applies from the next turn."
      missing={(!draft || draft === own) && "No changes yet"}
      onSubmit={save}
    >
      <TextArea
        label="Charter content"
        rows={12}
        value={draft || own}
        onChange={({ target }) => setDraft(target.value || " ")}
      />
      {isConflict && (
        <Section title="From the current text to yours">
          <Comparison before={own} after={draft} />
        </Section>
      )}
    </Form>
  );
}

export function Charter({ member: { name, isSystem, status, profile } }: { member: Member }) {
  const read = useRead("team_member_get_charter", { project_id: useTeam().project_id, member_name: name });
  const isEditable = useMayChange() && !isSystem && status === "active";
  return (
    <Loaded read={read}>
      {({ content, own }) => (
        <>
          {isSystem && <Notice tone="plain">Built-in system agent charters are read-only.</Notice>}
          {isEditable && profile && (
            <Fold summary={`It is first told the persona of the profile ${profile}`}>
              <Markdown isWrapped>{content.slice(0, content.length - own.length)}</Markdown>
            </Fold>
          )}
          {isEditable ? (
            <CharterForm name={name} own={own} />
          ) : (
            <Section title="Charter content">
              <Markdown isWrapped>{content}</Markdown>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
