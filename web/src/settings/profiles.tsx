import { PlusIcon, Trash2Icon } from "lucide-react";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import type { ItemOf } from "../api/types.ts";
import { StaffingFields, staffingIn } from "../teams/staffing-fields.tsx";
import { Badge } from "../ui/badge.tsx";
import type { ButtonProps } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Check, Input, TextArea } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { inWords } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Section } from "../ui/page.tsx";
import { BudgetFields, budgetIn } from "./budgets.tsx";

type Profile = ItemOf<"profile_list">;

function ProfileForm({ profile, button }: { profile?: Profile; button: ButtonProps }) {
  function save(values: Values) {
    const { backend = null, model_id = null, permission = null } = staffingIn(values);
    const { text, isOn } = values;
    const settings = {
      backend,
      model_id,
      permission,
      allowed_commands: values.lines("commands"),
      persona: text("persona"),
      own_memory: isOn("memory"),
      budget: budgetIn(values),
    };
    return profile
      ? call("profile_update", { name: profile.name, ...settings })
      : call("profile_create", { name: text("name"), ...settings });
  }
  return (
    <FormButton button={button} title={profile?.name ?? "New profile"} submit="Save" onSubmit={save}>
      {!profile && <Input label="Name" name="name" required />}
      <TextArea
        label="Persona"
        name="persona"
        defaultValue={profile?.persona}
        hint="Its members are told this before their own charters."
      />
      <StaffingFields current={profile} inherit="As the team" />
      <TextArea
        label="Allowed commands"
        name="commands"
        rows={2}
        defaultValue={profile?.allowedCommands.join("\n")}
        hint="One a line. They run without approval. End one with * to allow any arguments."
      />
      <BudgetFields budget={profile?.budget} />
      <Check
        name="memory"
        defaultChecked={profile?.ownMemory}
        label="Its members share their private notes, across teams"
      />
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
          <li key={profile.name} className="flex items-center gap-2">
            <div className="min-w-0 flex-1">
              <p className="row font-medium">
                {profile.name} {profile.permission && <Badge>{inWords(profile.permission)}</Badge>}{" "}
                {profile.model && <Badge>{profile.model}</Badge>}
              </p>
              <p className="meta truncate">{profile.persona}</p>
            </div>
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
