import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { clip, listOf } from "../../../src/core/text.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Contract } from "../api/types.ts";
import { Person } from "../ui/avatar.tsx";
import { Badge, State, toneOf } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Comparison } from "../ui/diff.tsx";
import type { Choice } from "../ui/fields.tsx";
import { Select } from "../ui/fields.tsx";
import { Time } from "../ui/format.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded } from "../ui/loaded.tsx";
import { Code, Markdown } from "../ui/markdown.tsx";
import { Fold, Notice, Section } from "../ui/page.tsx";
import { Panel } from "./panels.tsx";

const Verdicts = ({ parties, verdicts: given }: Contract) => (
  <span className="row">
    {parties.map((party) => {
      const verdict = given.find(({ member }) => member === party)?.verdict;
      return (
        <Badge key={party} tone={toneOf(verdict ?? "")}>
          {clip(party, 20)} {verdict ? (verdict === "approve" ? "approved" : "rejected") : "to decide"}
        </Badge>
      );
    })}
  </span>
);

export function Contracts({ contracts }: { contracts: Contract[] }) {
  const { path } = useTeam();
  return (
    contracts.length > 0 && (
      <Panel title="Contracts">
        {contracts.map((contract) => (
          <Link
            key={contract.id}
            to={path("")}
            search={{ contract: contract.id }}
            className="card grid gap-1.5 p-2.5 hover:border-edge"
          >
            <span className="row">
              <span className="font-medium">{contract.title}</span>
              <span className="meta mr-auto">v{contract.version}</span>
              <State is={contract.status} />
            </span>
            <Verdicts {...contract} />
          </Link>
        ))}
      </Panel>
    )
  );
}

function useVersion(contract_id: string, version: number | undefined) {
  const read = useRead(
    "team_contracts",
    { project_id: useTeam().project_id, contract_id, version },
    { enabled: version !== 0, placeholderData: keepPreviousData },
  );
  const data = read.data && "body" in read.data ? read.data : undefined;
  return { ...read, data, text: typeof data?.body === "string" ? data.body : JSON.stringify(data?.body, null, 2) };
}

type Version = ReturnType<typeof useVersion>;

/** A revision can change more than the document, and a dropped party matters most of all. */
function Changes({ before, after }: { before: Version; after: Version }) {
  const [was, is] = [before.data, after.data];
  if (!was || !is) return null;
  const dropped = was.parties.filter((party) => !is.parties.includes(party));
  const added = is.parties.filter((party) => !was.parties.includes(party));
  const [oldSchema = "", newSchema = ""] = [was, is].map(({ bodySchema }) => JSON.stringify(bodySchema, null, 2));
  const objected = (party: string) =>
    was.verdicts.some(({ member, verdict }) => member === party && verdict === "reject");
  return (
    <>
      {dropped.map((party) => (
        <Notice key={party}>
          {party}
          {objected(party) && `, who rejected version ${was.version},`} is no longer a party.
        </Notice>
      ))}
      {added.length > 0 && <p>New parties: {listOf(added)}.</p>}
      {was.title !== is.title && <p>It was called "{was.title}".</p>}
      {before.text === after.text ? (
        <p className="text-muted">The document itself is unchanged.</p>
      ) : (
        <Comparison before={before.text} after={after.text} />
      )}
      {oldSchema !== newSchema && (
        <>
          <p>Its schema has changed:</p>
          <Comparison before={oldSchema} after={newSchema} />
        </>
      )}
    </>
  );
}

export function ContractDrawer({ id, onClose }: { id: string; onClose(): void }) {
  const [chosen, setChosen] = useUrlState("version");
  const [base, setBase] = useState<number>();
  const shown = useVersion(id, Number(chosen) || undefined);
  const earlier = useVersion(id, base ?? (shown.data?.version ?? 1) - 1);
  const versions = (count: number) =>
    Array.from({ length: count }, (_, index): Choice => [String(index + 1), `Version ${index + 1}`]);
  return (
    <Dialog title={shown.data?.title ?? "Contract"} shape="drawer" onClose={onClose}>
      <Loaded read={shown}>
        {(contract) => (
          <>
            <div className="row">
              <Select
                bare
                label="Version"
                value={contract.version}
                choices={versions(contract.latestVersion)}
                onChoose={(version) => {
                  setChosen(version);
                  setBase(undefined);
                }}
              />
              <State is={contract.version < contract.latestVersion ? "replaced" : contract.status} />
              <span className="text-muted">
                Proposed by {contract.proposer} on #{contract.topic}
              </span>
              <Time at={contract.proposedAt} />
            </div>
            <Verdicts {...contract} />
            {contract.verdicts.map(
              ({ member, comment }) =>
                comment && (
                  <div key={member}>
                    <Person name={member} />
                    <div className="ml-6.5">
                      <Markdown>{comment}</Markdown>
                    </div>
                  </div>
                ),
            )}
            {contract.version > 1 && earlier.data && (
              <Section
                title="Changes"
                actions={
                  <Select
                    bare
                    label="Compare with"
                    value={earlier.data.version}
                    choices={versions(contract.version - 1)}
                    onChoose={(version) => setBase(Number(version))}
                  />
                }
              >
                <Changes before={earlier} after={shown} />
              </Section>
            )}
            <Section title="Document">
              <Code>{shown.text}</Code>
            </Section>
            {contract.bodySchema !== null && (
              <Fold summary="Schema">
                <Code>{JSON.stringify(contract.bodySchema, null, 2)}</Code>
              </Fold>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
