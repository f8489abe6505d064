import { PlusIcon } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { ButtonProps } from "../ui/button.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Check, Input, Select } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { Fold } from "../ui/page.tsx";
import { StaffingFields, staffingIn } from "./staffing-fields.tsx";

export function RoleSelect({ label, none }: { label: string; none?: string }) {
  const roles = useAll("catalog_list_roles");
  const [id, setId] = useState("");
  return (
    <Select
      label={label}
      name="role"
      required={!none}
      none={none ?? "Choose a role"}
      value={id}
      onChoose={setId}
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
    </>
  );
}

export function AddMember({ look }: Pick<ButtonProps, "look">) {
  const { project_id } = useTeam();
  function add(values: Values) {
    const { given, isOn } = values;
    if (!given("name") && !given("role")) throw new Error("Choose a role, or give a name.");
    return call("team_member_add", {
      project_id,
      name: given("name"),
      role_id: given("role"),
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
      description="This cannot be undone. Its turn stops and its tasks are released. Its history stays, and its name is never used again."
      submit="Remove"
      look="danger"
      onSubmit={() => call("team_member_retire", { project_id, member_name: name })}
    />
  );
}
