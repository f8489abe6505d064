import { Link } from "@tanstack/react-router";
import { Fragment } from "react";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Member } from "../api/types.ts";
import { RemoveMember, RoleSelect } from "../teams/member-dialogs.tsx";
import { MemberLink } from "../teams/member-link.tsx";
import { StaffingFields, staffingIn } from "../teams/staffing-fields.tsx";
import { State } from "../ui/badge.tsx";
import { Dialog, FormButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import type { Values } from "../ui/form.tsx";
import { backendNames, inWords, Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Facts, Section } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { Charter } from "./charter.tsx";
import { KindBadge } from "./kind-badge.tsx";
import { Skills } from "./skills.tsx";

function Overview({ member }: { member: Member }) {
  const { project_id, path } = useTeam();
  const { name, backend, model, permission, workspace, charterPath } = member;
  const history = usePages("team_member_history", { project_id, member_name: name, limit: 10 });
  return (
    <>
      <Facts
        facts={{
          Model: modelOf(member),
          "Runs on": member.peer ?? (model && backendNames[backend]),
          Permission: inWords(permission),
          Workspace: workspace,
          "Charter path": <code className="text-xs">{charterPath}</code>,
        }}
      />
      <p className="row gap-x-4">
        <MemberLink name={name} className="link">
          Conversation
        </MemberLink>
        <Link to={path("/memories")} search={{ tab: "memory", agent: name }} className="link">
          Memory
        </Link>
        <Link to={path("/memories/context")} search={{ agent: name }} className="link">
          What will it know?
        </Link>
      </p>
      <Section title="Recent history">
        <Paged list={history} empty={<p className="text-muted">No history yet</p>} className="grid gap-1.5">
          {({ id, text, at }) => (
            <li key={id} className="flex items-baseline justify-between gap-3">
              {text} <Time at={at} />
            </li>
          )}
        </Paged>
      </Section>
    </>
  );
}

const modelOf = ({ model, backend }: Member) =>
  model ?? (backend === "native" ? "None is set" : `Chosen by ${backendNames[backend]}`);

function MemberActions({ member }: { member: Member }) {
  const about = { project_id: useTeam().project_id, member_name: member.name };
  function restaff(values: Values) {
    const { backend, model_id = null, permission } = staffingIn(values);
    const changed = <Value,>(value: Value, was: Value) => (value === was ? undefined : value);
    return call("team_member_update", {
      ...about,
      backend: changed(backend ?? null, member.backend),
      model_id: changed(model_id, member.model),
      permission: changed(permission ?? null, member.permission),
    });
  }
  return (
    <div className="row empty:hidden">
      {!member.peer && (
        <FormButton
          button={{ children: "Change model" }}
          title={`What ${member.name} runs on`}
          submit="Save"
          onSubmit={restaff}
        >
          <StaffingFields current={member} inherit="As the profile or team" allowsExternal />
        </FormButton>
      )}
      {!member.isSystem && (
        <>
          <FormButton
            button={{ children: "Re-role" }}
            title={`Re-role ${member.name}`}
            description="It keeps its name and its memory. Its charter is replaced by the new role's."
            submit="Re-role"
            onSubmit={({ text, given }) =>
              call("team_member_rerole", { ...about, role_id: text("role"), role_title: given("title") })
            }
          >
            <RoleSelect label="New role" />
            <Input label="Custom role title (optional)" name="title" />
          </FormButton>
          <RemoveMember name={member.name} />
        </>
      )}
    </div>
  );
}

export function AgentDrawer({ member, onClose }: { member: Member; onClose(): void }) {
  const capabilities = (
    <>
      <Facts facts={{ Role: member.roleTitle, Model: modelOf(member) }} />
      <Skills member={member} />
    </>
  );
  return (
    <Dialog
      title={member.name}
      description={
        <span className="row">
          {member.roleTitle} <State is={member.status} /> <KindBadge {...member} />
        </span>
      }
      shape="drawer"
      onClose={onClose}
    >
      <UrlTabs
        label="Agent"
        tabs={{
          overview: [
            "Overview",
            <Fragment key="overview">
              <Overview member={member} />
              {member.status === "active" && <MemberActions member={member} />}
            </Fragment>,
          ],
          charter: ["Charter", <Charter key="charter" member={member} />],
          capabilities: ["Capabilities", capabilities],
        }}
      />
    </Dialog>
  );
}
