import { toast } from "sonner";
import { groupBy } from "../../../src/core/lists.ts";
import { plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { ItemOf, Member } from "../api/types.ts";
import { Action, ForOwner } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Loaded, ROWS } from "../ui/loaded.tsx";
import { Section } from "../ui/page.tsx";

export function Skills({ member }: { member: Member }) {
  const { team, project_id } = useTeam();
  const read = useRead("skill_list", { project_id, limit: 500 });
  const assign = (name: string, assigned: boolean) => () =>
    call("skill_assign", { project_id, name, member_name: member.name, assigned });
  const isActive = member.status === "active";

  async function scan(): Promise<void> {
    const { found, skipped } = await call("skill_scan", { project_id });
    toast(`Found ${plural(found.length, "skill")}.`, {
      description: skipped.map(({ path, reason }) => `${path}: ${reason}`).join("\n"),
    });
  }

  const list = (skills: ItemOf<"skill_list">[], isAssigned: boolean) => (
    <ul className={ROWS}>
      {skills.map(({ name, description }) => (
        <li key={name} className="flex items-center gap-3">
          <div className="min-w-0 flex-1">
            <p className="font-medium">{name}</p>
            <p className="text-muted">{description}</p>
          </div>
          {isActive && (
            <Action aria-label={`${isAssigned ? "Unassign" : "Assign"} ${name}`} run={assign(name, !isAssigned)}>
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
          for (const warning of (await call("skill_add", { project_id, content: text("content") })).warnings)
            toast.warning(warning);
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
