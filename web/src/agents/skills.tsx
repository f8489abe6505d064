import { useState } from "react";
import { toast } from "sonner";
import { groupBy } from "../../../src/core/lists.ts";
import { plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { ItemOf, Member } from "../api/types.ts";
import { Action, Button, ForOwner } from "../ui/button.tsx";
import { Dialog, FormButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Loaded, ROWS } from "../ui/loaded.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { noteWarnings } from "../ui/notes.ts";
import { Facts, Section } from "../ui/page.tsx";

function SkillBody({ name }: { name: string }) {
  const read = useRead("skill_get", { project_id: useTeam().project_id, name });
  return <Loaded read={read}>{({ body }) => <Markdown isWrapped>{body}</Markdown>}</Loaded>;
}

function SkillReader({ skill: { name, description, path, members } }: { skill: ItemOf<"skill_list"> }) {
  const { project_id } = useTeam();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button look="quiet" aria-label={`Read ${name}`} onClick={() => setOpen(true)}>
        Read
      </Button>
      {isOpen && (
        <Dialog title={name} description={description} shape="wide" onClose={() => setOpen(false)}>
          <Facts facts={{ "Assigned to": members.join(", ") || "Nobody", "Found in": path }} />
          <SkillBody name={name} />
          <div className="row empty:hidden">
            <FormButton
              button={{ look: "danger", children: "Remove from the team" }}
              title={`Remove the skill ${name}`}
              description={`Every member loses it. ${path ? "Its file stays, so a scan finds it again." : "It has no file, so this cannot be undone."}`}
              submit="Remove"
              look="danger"
              success={`Removed the skill ${name}.`}
              onSubmit={() => call("skill_remove", { project_id, name })}
            />
          </div>
        </Dialog>
      )}
    </>
  );
}

export function Skills({ member }: { member: Member }) {
  const { team, project_id } = useTeam();
  const read = useRead("skill_list", { project_id, limit: 500 });
  const assign = (name: string, assigned: boolean) => () =>
    call("skill_assign", { project_id, name, member_name: member.name, assigned });
  const isActive = member.status === "active";

  async function scan(): Promise<void> {
    const { found, skipped } = await call("skill_scan", { project_id });
    toast(`Found ${plural(found.length, "skill")}.`, {
      description: skipped.map(({ path, reason }) => `${path}: ${hostWords(reason)}`).join("\n"),
    });
  }

  const list = (skills: ItemOf<"skill_list">[], isAssigned: boolean) => (
    <ul className={ROWS}>
      {skills.map((skill) => (
        <li key={skill.name} className="row">
          <div className="min-w-40 flex-1">
            <p className="font-medium">{skill.name}</p>
            <p className="text-muted">{skill.description}</p>
          </div>
          <SkillReader skill={skill} />
          {isActive && (
            <Action
              aria-label={`${isAssigned ? "Unassign" : "Assign"} ${skill.name}`}
              run={assign(skill.name, !isAssigned)}
            >
              {isAssigned ? "Unassign" : "Assign"}
            </Action>
          )}
        </li>
      ))}
    </ul>
  );
  const acquire = (
    <>
      {team.workspace && <Action run={scan}>Scan workspace</Action>}
      <FormButton
        button={{ children: "Add skill" }}
        title="Add skill"
        shape="wide"
        submit="Add skill"
        onSubmit={async ({ text }) => {
          noteWarnings((await call("skill_add", { project_id, content: text("content") })).warnings);
        }}
      >
        <TextArea
          label="SKILL.md"
          name="content"
          rows={10}
          required
          placeholder={"---\nname: deploy\ndescription: How to ship a release\n---"}
        />
      </FormButton>
    </>
  );
  return (
    <Loaded read={read}>
      {({ items }) => {
        const { true: own = [], false: others = [] } = Object.fromEntries(
          groupBy(items, ({ members }) => String(members.includes(member.name))),
        );
        return (
          <>
            <Section title="Assigned skills">
              {own.length > 0 ? list(own, true) : <p className="text-muted">No skills assigned</p>}
            </Section>
            {isActive && (
              <ForOwner>
                <Section title="Available skills" actions={acquire}>
                  {others.length > 0 ? (
                    list(others, false)
                  ) : (
                    <p className="text-muted">The team has no other skills.</p>
                  )}
                </Section>
              </ForOwner>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
