import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useMayChange, useTeam } from "../api/team.ts";
import type { Member } from "../api/types.ts";
import { TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Fold, Notice, Section } from "../ui/page.tsx";

function CharterForm({ name, own, revision }: { name: string; own: string; revision: number }) {
  const { project_id } = useTeam();
  return (
    <Form
      submit="Save charter"
      success="Saved. It applies from the next turn."
      draft={`charter ${name}`}
      saved={{ charter: own }}
      onSubmit={({ text }) =>
        call("team_member_update", {
          project_id,
          member_name: name,
          charter: text("charter"),
          expected_revision: revision,
        })
      }
    >
      <TextArea label="Charter content" name="charter" rows={12} />
    </Form>
  );
}

export function Charter({ member: { name, isSystem, status, profile } }: { member: Member }) {
  const read = useRead("team_member_get_charter", { project_id: useTeam().project_id, member_name: name });
  const isEditable = useMayChange() && !isSystem && status === "active";
  return (
    <Loaded read={read}>
      {({ content, own, revision }) => (
        <>
          {isSystem && <Notice tone="plain">Built-in system agent charters are read-only.</Notice>}
          {isEditable && profile && (
            <Fold summary={`It is first told the persona of the profile ${profile}`}>
              <Markdown isWrapped>{content.slice(0, content.length - own.length)}</Markdown>
            </Fold>
          )}
          {isEditable ? (
            <CharterForm name={name} own={own} revision={revision} />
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
