import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { listOf } from "../../../src/core/text.ts";
import { decisionTypes } from "../../../src/core/vocabulary.ts";
import type { Decision, Entry, Memory } from "../api/types.ts";
import { Person } from "../ui/avatar.tsx";
import { Badge, State } from "../ui/badge.tsx";
import { Comparison } from "../ui/diff.tsx";
import { Excerpt } from "../ui/excerpt.tsx";
import { Select } from "../ui/fields.tsx";
import { inWords, Time, worded } from "../ui/format.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Markdown, withJsonLaidOut } from "../ui/markdown.tsx";
import { QUOTED } from "../ui/verdict.tsx";

/** What a decision and a proposal have in common. */
export function Ruling({ record, title, badges }: { record: Decision | Entry; title?: ReactNode; badges: ReactNode }) {
  const { type, agentName, createdAt, content, rationale } = record;
  return (
    <>
      {title && <h3 className="font-semibold">{title}</h3>}
      <div className="row text-muted text-xs">
        {badges}
        <Badge>{inWords(type)}</Badge>
        <Person name={agentName} />
        <Time at={createdAt} />
      </div>
      <Excerpt>{content}</Excerpt>
      {rationale && (
        <p className="text-muted">
          <span className="font-medium">Rationale:</span> {rationale}
        </p>
      )}
    </>
  );
}

export const RECORD = "grid grid-cols-1 gap-2";

/** The whole text that a verdict is on. */
export const Quoted = ({ record }: { record: Decision | Entry | Memory }) => (
  <section aria-label="The text" className={QUOTED}>
    {"title" in record && <h3 className="font-semibold">{record.title}</h3>}
    <Markdown>{withJsonLaidOut(record.content)}</Markdown>
    {"rationale" in record && record.rationale && <p className="text-muted">Rationale: {record.rationale}</p>}
  </section>
);

export const TypeSelect = ({ value }: { value?: string }) => (
  <Select
    label="Type"
    name="type"
    defaultValue={value}
    choices={worded(decisionTypes)}
    hint="Architectural and scope decisions are boundaries: every member is told them on every turn."
  />
);

/** All that a revision can reword, so that a comparison misses none of it. */
const wordingOf = (record: Memory | Decision) =>
  "title" in record
    ? [record.title, record.content, record.rationale && `Rationale: ${record.rationale}`].filter(Boolean).join("\n")
    : `${record.content}\nImportance: ${record.importance}. Tags: ${listOf(record.tags)}.`;

export function Revisions({ list }: { list: UseInfiniteQueryResult<(Memory | Decision)[]> }) {
  return (
    <Paged list={list} empty={null}>
      {(record, index) => {
        const before = list.data?.[index - 1];
        return (
          <li key={record.revision} className={RECORD}>
            <div className="row">
              <span className="font-medium">Revision {record.revision}</span>
              <State is={"status" in record && record.status !== "active" ? record.status : record.trustState} />
              <Badge>{inWords(record.type)}</Badge>
              {"author" in record && <span className="meta">by {record.author}</span>}
              <Time at={record.updatedAt} />
            </div>
            {before ? (
              <Comparison before={wordingOf(before)} after={wordingOf(record)} />
            ) : (
              <Excerpt>{record.content}</Excerpt>
            )}
          </li>
        );
      }}
    </Paged>
  );
}
