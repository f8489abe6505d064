import { Link } from "@tanstack/react-router";
import { Fragment } from "react";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Member } from "../api/types.ts";
import { AppliedSettings, WillApply } from "../teams/applied-settings.tsx";
import { ReinstateMember, RemoveMember, RoleSelect } from "../teams/member-dialogs.tsx";
import { MemberLink } from "../teams/member-link.tsx";
import { ownStaffingIn, StaffingFields, staffingFields } from "../teams/staffing-fields.tsx";
import { State } from "../ui/badge.tsx";
import { Dialog, FormButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { backendNames, Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Facts, Section } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";
import { Charter } from "./charter.tsx";
import { KindBadge } from "./kind-badge.tsx";
import { Skills } from "./skills.tsx";

function Overview({ member }: { member: Member }) {
  const { project_id, path } = useTeam();
  const { name, own, ownBudget: budget, profile, model, peer, workspace, charterPath } = member;
  const history = usePages("team_member_history", { project_id, member_name: name, limit: 10 });
  return (
    <>
      <AppliedSettings own={{ ...own, budget }} profile={profile} hostModel={model} />
      <Facts
        facts={{
          Peer: peer,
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
  const restaff = (values: Values) =>
    call("team_member_update", {
      ...about,
      ...values.edited(ownStaffingIn(values)),
      expected_revision: member.revision,
    });
  return (
    <div className="row empty:hidden">
      {!member.peer && (
        <FormButton
          button={{ children: "Change model" }}
          title={`What ${member.name} runs on`}
          submit="Save"
          saved={staffingFields(member.own)}
          onSubmit={restaff}
        >
          <StaffingFields inherit="As the profile or team" allowsExternal />
          <WillApply profile={member.profile} budget={member.ownBudget} />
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
              call("team_member_rerole", {
                ...about,
                role_id: text("role_id"),
                role_title: given("role_title"),
                expected_revision: member.revision,
              })
            }
          >
            <RoleSelect label="New role" />
            <Input label="Custom role title (optional)" name="role_title" />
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
              {member.status === "active" ? (
                <MemberActions member={member} />
              ) : (
                <div className="row">
                  <ReinstateMember member={member} />
                </div>
              )}
            </Fragment>,
          ],
          charter: ["Charter", <Charter key="charter" member={member} />],
          capabilities: ["Capabilities", capabilities],
        }}
      />
    </Dialog>
  );
}
