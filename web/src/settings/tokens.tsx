import { KeyRoundIcon, PlusIcon } from "lucide-react";
import { useState } from "react";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { useAll, usePages, useRead } from "../api/queries.ts";
import { FormButton } from "../ui/dialog.tsx";
import { Copyable, Input, Select } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { Time } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Section } from "../ui/page.tsx";

function Bearer() {
  const teams = useAll("team_list");
  const [team, setTeam] = useState("");
  const members = useRead("team_get", { project_id: team }, { enabled: team !== "" }).data?.members ?? [];
  return (
    <>
      <Input label="Label" name="label" hint="A reminder of who has it." />
      <Select
        label="Team"
        name="team"
        none="All teams"
        value={team}
        onChoose={setTeam}
        choices={teams.map(({ name }) => name)}
      />
      <Select
        label="Acts as"
        name="member"
        none="A viewer, who only reads"
        choices={members.filter(({ status }) => status === "active").map(({ name }) => name)}
      />
    </>
  );
}

export function Tokens() {
  const list = usePages("token_list", {});
  const teams = useAll("team_list", { archived: true });
  const [minted, setMinted] = useState<OutputOf<"token_create">>();
  const mint = async ({ given }: Values) =>
    setMinted(
      await call("token_create", {
        role: given("member") ? "member" : "viewer",
        project_id: given("team"),
        member_name: given("member"),
        label: given("label"),
      }),
    );
  return (
    <Section
      title="Tokens"
      caption="For viewers, and for external members' MCP clients."
      actions={
        <FormButton
          button={{ icon: PlusIcon, children: "New token" }}
          title="New token"
          submit="Create token"
          onSubmit={mint}
        >
          <Bearer />
        </FormButton>
      }
    >
      {minted && list.data?.some(({ id }) => id === minted.id) && (
        <Copyable label="Your new token" hint="Copy it now. It is not shown again." value={minted.token} />
      )}
      <Paged
        list={list}
        empty={
          <Empty icon={KeyRoundIcon} title="No tokens yet">
            A viewer's token lets somebody watch a team here without being able to change it.
          </Empty>
        }
      >
        {({ id, label, member, teamId, createdAt }) => (
          <li key={id} className="row !py-2">
            <span className="font-medium">{label ?? "Unlabelled"}</span>
            <span className="mr-auto text-muted">
              {member ?? "Viewer"} of {teams.find((team) => team.id === teamId)?.name ?? "all teams"}
            </span>
            <Time at={createdAt} />
            <FormButton
              button={{ look: "danger", children: "Revoke" }}
              title="Revoke this token"
              description="Whoever holds it is cut off at once."
              submit="Revoke"
              look="danger"
              onSubmit={() => call("token_revoke", { id })}
            />
          </li>
        )}
      </Paged>
    </Section>
  );
}
