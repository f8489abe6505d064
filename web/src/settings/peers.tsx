import { useQueries } from "@tanstack/react-query";
import { NetworkIcon } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client.ts";
import { readOptions, useAll, usePages } from "../api/queries.ts";
import { State } from "../ui/badge.tsx";
import { FormButton } from "../ui/dialog.tsx";
import { Check, Copyable, Input, Select } from "../ui/fields.tsx";
import type { Values } from "../ui/form-state.ts";
import { hostWords } from "../ui/host-words.ts";
import { Paged } from "../ui/loaded.tsx";
import { Empty, Facts, Section } from "../ui/page.tsx";

function LendSelect({ current }: { current?: string | null }) {
  const teams = useAll("team_list");
  const rosters = useQueries({ queries: teams.map(({ name }) => readOptions("team_get", { project_id: name })) });
  const choices = rosters.flatMap(
    ({ data: team }) =>
      team?.members
        .filter(
          ({ isSystem, status, backend }) =>
            !isSystem && status === "active" && backend !== "external" && backend !== "peer",
        )
        .map(({ name }) => `${team.name}/${name}`) ?? [],
  );
  return (
    <Select
      label="Lend it a member"
      name="lend"
      none="Nobody"
      defaultValue={current ?? ""}
      choices={[...new Set([...(current ? [current] : []), ...choices])]}
      hint="That member answers its mail, with its own workspace, permission and budgets."
    />
  );
}

const AllowHttp = () => (
  <Check name="http" label="Allow plain HTTP beyond this machine" hint="Only on a network that you trust." />
);
const PeerName = () => (
  <Input label="Name" name="name" required placeholder="officepc" hint="What it will be called here." />
);

const TermsFields = () => (
  <>
    <LendSelect />
    <Input label="This host's address" name="url" placeholder={location.origin} hint="As the other host reaches it." />
    <AllowHttp />
  </>
);

const termsIn = ({ text, given, isOn }: Values) => ({
  name: text("name"),
  lend: given("lend"),
  url: given("url"),
  allow_http: isOn("http"),
});

export function Peers() {
  const list = usePages("peer_list", {});
  const [invitation, setInvitation] = useState<string>();
  const actions = (
    <>
      <FormButton
        button={{ children: "Invite a host" }}
        title="Invite a host"
        submit="Create invitation"
        onSubmit={async (values) => setInvitation((await call("peer_invite", termsIn(values))).invitation)}
      >
        <PeerName />
        <TermsFields />
      </FormButton>
      <FormButton
        button={{ children: "Join a host" }}
        title="Join a host"
        submit="Pair"
        onSubmit={(values) => call("peer_join", { ...termsIn(values), invitation: values.text("invitation") })}
      >
        <PeerName />
        <Input label="Invitation" name="invitation" required />
        <TermsFields />
      </FormButton>
      <FormButton
        button={{ children: "Add an A2A agent" }}
        title="Add an A2A agent"
        submit="Add"
        onSubmit={({ text, given, isOn }) =>
          call("peer_add", { name: text("name"), url: text("url"), token: given("token"), allow_http: isOn("http") })
        }
      >
        <PeerName />
        <Input label="URL" name="url" type="url" required />
        <Input label="Bearer token (optional)" name="token" type="password" />
        <AllowHttp />
      </FormButton>
    </>
  );
  return (
    <Section title="Peers" caption="Other machines whose agents can join your teams." actions={actions}>
      {invitation && list.data?.some(({ status }) => status === "invited") && (
        <Copyable
          label="The invitation"
          hint="Paste it on the other host, within an hour. It works once."
          value={invitation}
        />
      )}
      <Paged
        list={list}
        empty={
          <Empty icon={NetworkIcon} title="No peers yet">
            Invite a host, or paste an invitation from one. Then add a member that runs on it.
          </Empty>
        }
      >
        {({ name, kind, url, status, problem, lends, members }) => (
          <li key={name} className="row items-start">
            <div className="grid min-w-72 flex-1 gap-1.5">
              <p className="row font-medium">
                {name} <State is={status} />
              </p>
              <Facts
                facts={{
                  Address: url,
                  Problem: problem && hostWords(problem),
                  "It is lent": kind === "host" && (lends ?? "Nobody"),
                  "It speaks as": members.join(", ") || "Nobody",
                }}
              />
            </div>
            {kind === "host" && (
              <FormButton
                button={{ children: "Lend" }}
                title={`Who answers ${name}`}
                submit="Save"
                onSubmit={({ given }) => call("peer_lend", { name, lend: given("lend") })}
              >
                <LendSelect current={lends} />
              </FormButton>
            )}
            <FormButton
              button={{ look: "danger", children: "Revoke" }}
              title={`Revoke ${name}`}
              description="It is cut off at once. Members that run on it keep their mail, and are parked."
              submit="Revoke"
              look="danger"
              onSubmit={() => call("peer_revoke", { name })}
            />
          </li>
        )}
      </Paged>
    </Section>
  );
}
