import { PlusIcon, Trash2Icon } from "lucide-react";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import type { ItemOf } from "../api/types.ts";
import { ownStaffingIn, StaffingFields, staffingFields } from "../teams/staffing-fields.tsx";
import { Badge } from "../ui/badge.tsx";
import type { ButtonProps } from "../ui/button.tsx";
import { Dialog, FormButton, Opens } from "../ui/dialog.tsx";
import { checked, type Fields } from "../ui/edits.ts";
import { Check, Input, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { inWords } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Section } from "../ui/page.tsx";
import { BudgetFields, budgetFields, budgetIn } from "./budgets.tsx";
import { McpServers } from "./mcp-servers.tsx";

type Profile = ItemOf<"profile_list">;

const profileFields = (profile: Profile): Fields => ({
  ...staffingFields(profile),
  ...budgetFields(profile.budget),
  persona: profile.persona,
  allowed_commands: profile.allowedCommands.join("\n"),
  own_memory: checked(profile.ownMemory),
});

function ProfileForm({ profile, button }: { profile?: Profile; button: ButtonProps }) {
  function save(values: Values) {
    const { text, lines, isOn, isEdited, edited } = values;
    const settings = {
      ...ownStaffingIn(values),
      allowed_commands: lines("allowed_commands"),
      persona: text("persona"),
      own_memory: isOn("own_memory"),
    };
    const budget = ["dollars", "tokens", "turns"].some(isEdited) ? budgetIn(values) : undefined;
    return profile
      ? call("profile_update", { name: profile.name, expected_revision: profile.revision, ...edited(settings), budget })
      : call("profile_create", { name: text("name"), ...settings, budget });
  }
  return (
    <FormButton
      button={button}
      title={profile?.name ?? "New profile"}
      submit="Save"
      saved={profile && profileFields(profile)}
      onSubmit={save}
    >
      {!profile && <Input label="Name" name="name" required />}
      <TextArea label="Persona" name="persona" hint="Its members are told this before their own charters." />
      <StaffingFields inherit="As the team" />
      <TextArea
        label="Allowed commands"
        name="allowed_commands"
        rows={2}
        hint="One a line. They run without approval. End one with * to allow any arguments."
      />
      <BudgetFields />
      <Check name="own_memory" label="Its members share their private notes, across teams" />
    </FormButton>
  );
}

export function Profiles() {
  const list = usePages("profile_list", {});
  return (
    <Section
      title="Profiles"
      caption="A persona and limits that members of any team can share."
      actions={<ProfileForm button={{ icon: PlusIcon, children: "New profile" }} />}
    >
      <Paged list={list} empty={<Empty title="No profiles" />}>
        {(profile) => (
          <li key={profile.name} className="row">
            <div className="min-w-64 flex-1">
              <p className="row font-medium">
                {profile.name} {profile.permission && <Badge>{inWords(profile.permission)}</Badge>}{" "}
                {profile.model && <Badge>{profile.model}</Badge>}
              </p>
              <p className="meta truncate">{profile.persona}</p>
            </div>
            <Opens
              look="quiet"
              aria-label={`MCP servers of ${profile.name}`}
              dialog={(close) => (
                <Dialog title={`MCP servers of ${profile.name}`} onClose={close}>
                  <McpServers profile={profile} />
                </Dialog>
              )}
            >
              MCP servers {profile.mcpServers.length > 0 && <Badge>{profile.mcpServers.length}</Badge>}
            </Opens>
            <ProfileForm profile={profile} button={{ children: "Edit", "aria-label": `Edit ${profile.name}` }} />
            <FormButton
              button={{ look: "quiet", icon: Trash2Icon, "aria-label": `Delete ${profile.name}` }}
              title={`Delete ${profile.name}`}
              description="This cannot be undone."
              submit="Delete"
              look="danger"
              onSubmit={() => call("profile_delete", { name: profile.name })}
            />
          </li>
        )}
      </Paged>
    </Section>
  );
}
