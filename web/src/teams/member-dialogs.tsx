import { PlusIcon } from "lucide-react";
import { call } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Member } from "../api/types.ts";
import type { ButtonProps } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Check, Input, Select } from "../ui/fields.tsx";
import { useField, type Values } from "../ui/form-state.ts";
import { Fold } from "../ui/page.tsx";
import { AppliedSettings, WillApply } from "./applied-settings.tsx";
import { StaffingFields, staffingIn } from "./staffing-fields.tsx";

export function RoleSelect({ label, none }: { label: string; none?: string }) {
  const roles = useAll("catalog_list_roles");
  const [id] = useField("role_id");
  return (
    <Select
      label={label}
      name="role_id"
      required={!none}
      none={none ?? "Choose a role"}
      choices={roles.map((role) => [role.id, role.title])}
      hint={roles.find((role) => role.id === id)?.summary}
    />
  );
}

function NewcomerFields() {
  const profiles = useAll("profile_list");
  return (
    <>
      <RoleSelect label="Role" none="None" />
      <div className="grid gap-4 sm:grid-cols-2">
        <Input label="Name" name="name" hint="With a role, one can be chosen for it." />
        <Select label="Profile" name="profile" none="None" choices={profiles.map(({ name }) => name)} />
      </div>
      <Fold summary="Backend, permission and workspace">
        <StaffingFields inherit="As the profile or team" allowsExternal />
        <Input label="Workspace" name="workspace" placeholder="The team's" />
        <Check name="worktree" label="Give it a git worktree of its own" />
      </Fold>
      <WillApply />
    </>
  );
}

export function AddMember({ look }: Pick<ButtonProps, "look">) {
  const { project_id } = useTeam();
  function add(values: Values) {
    const { given, isOn } = values;

    return call("team_member_add", {
      project_id,
      name: given("name"),
      role_id: given("role_id"),
      profile: given("profile"),
      workspace: given("workspace"),
      worktree: isOn("worktree"),
      peer: given("peer"),
      ...staffingIn(values),
    });
  }
  return (
    <FormButton
      button={{ look, icon: PlusIcon, children: "Add member" }}
      title="Add team member"
      submit="Cast member"
      missing={({ name, role_id }) => !name?.trim() && !role_id && "Choose a role, or give a name"}
      onSubmit={add}
    >
      <NewcomerFields />
    </FormButton>
  );
}

export function RemoveMember({ name, button }: { name: string; button?: ButtonProps }) {
  const { project_id } = useTeam();
  return (
    <FormButton
      button={button ?? { look: "danger", children: "Remove" }}
      title={`Remove ${name}`}
      description="Its turn stops, its tasks are released and its tokens are revoked. That cannot be undone, but its name and history stay, and you can bring it back."
      submit="Remove"
      look="danger"
      onSubmit={() => call("team_member_retire", { project_id, member_name: name })}
    />
  );
}

export function ReinstateMember({ member }: { member: Member }) {
  const { project_id } = useTeam();
  const { name, own, ownBudget: budget, profile, model } = member;
  return (
    <FormButton
      button={{ children: "Bring back" }}
      title={`Bring ${name} back`}
      description="It returns with its charter and memory, and with no tasks."
      submit="Bring back"
      success={`${name} is back on the team.`}
      onSubmit={() => call("team_member_reinstate", { project_id, member_name: name })}
    >
      <AppliedSettings own={{ ...own, budget }} profile={profile} hostModel={model} />
    </FormButton>
  );
}
