import { CheckCheckIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useEffect, useRef, useState } from "react";
import { clip, plural } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Decision, Memory, Team } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Excerpt } from "../ui/excerpt.tsx";
import { Check, toggled } from "../ui/fields.tsx";
import { inWords } from "../ui/format.tsx";
import { isForField, Key, useKeys } from "../ui/keys.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { complain, noteDone } from "../ui/notes.ts";
import { Empty, Section } from "../ui/page.tsx";
import { Refusal } from "../ui/refusal.tsx";
import { UrlTabs } from "../ui/tabs.tsx";

type Legacy = Decision | Memory;
type Fate = "approve" | "boundary" | "archive";

const BATCH = 100;

const DONE: Record<Fate, string> = { approve: "Approved", boundary: "Made a boundary of", archive: "Archived" };

const WHO_IS_PROMPTED = {
  decisions: "Only boundaries are given on every turn.",
  memories: "Only core context, and learnings and patterns of high importance, are given on every turn.",
};

/** All of them are settled in one change, or none is. */
async function settle({ id: project_id, contextRelated }: Team, some: Legacy[], fate: Fate): Promise<void> {
  const type = fate === "boundary" ? "architectural" : undefined;
  const { records } = await call("legacy_review", {
    project_id,
    verdict: fate === "archive" ? "archive" : "approve",
    records: some.map(({ id, revision }) => ({ id, expected_revision: revision, type })),
  });
  const reopened = some.map((record, index) => ({
    id: record.id,
    expected_revision: records[index]?.revision,
    type: "title" in record ? record.type : undefined,
  }));
  const [first] = some;
  const what = first && some.length === 1 ? `"${clip(headingOf(first), 50)}"` : plural(some.length, "record");
  const unprompted =
    fate === "archive" || contextRelated ? 0 : records.filter(({ isInPrompts }) => !isInPrompts).length;
  const rule = WHO_IS_PROMPTED[first && "title" in first ? "decisions" : "memories"];
  const caveat =
    unprompted > 0
      ? ` ${some.length === 1 ? "It is" : `${unprompted} of them are`} in no prompt, but can be searched. ${rule}`
      : "";
  noteDone(`${DONE[fate]} ${what}.${caveat}`, () =>
    call("legacy_review", { project_id, verdict: "reopen", records: reopened }),
  );
}

const headingOf = (record: Legacy) =>
  "title" in record ? record.title : clip(record.content.replace(/^#+ /gm, ""), 140);

function Queue({
  records,
  hasMore,
  fates,
}: {
  records: Legacy[];
  hasMore: boolean;
  fates: Partial<Record<Fate, [key: string, label: string]>>;
}) {
  const { team } = useTeam();
  // After a change to many there is no current record, so that a second press does not take one that nobody chose.
  const [position, setPosition] = useState(0);
  const [chosen, setChosen] = useState<string[]>([]);
  // A record leaves the list as its key is pressed, so that the next press is for the next record.
  const [leaving, setLeaving] = useState<Legacy[]>([]);
  const left = records.filter((record) => !leaving.some(({ id }) => id === record.id));
  const at = Math.min(position, left.length - 1);
  const current = left[at];
  const selected = left.filter(({ id }) => chosen.includes(id));
  const one = useChange(({ record, fate }: { record: Legacy; fate: Fate }) => settle(team, [record], fate));
  const many = useChange(async (fate: Fate) => {
    await settle(team, selected, fate);
    setChosen([]);
    setPosition(-1);
  });

  function decide(fate: Fate): void {
    if (selected.length > 0) many.mutate(fate);
    if (selected.length > 0 || !current || many.isPending) return;
    setLeaving((before) => [...before, current]);
    void one
      .mutateAsync({ record: current, fate })
      .catch(complain)
      .then(() => setLeaving((before) => before.filter((record) => record !== current)));
  }

  const choices = Object.entries(fates) as [Fate, [string, string]][];
  useKeys((event) => {
    if (isForField(event)) return;
    const [fate] = choices.find(([, [key]]) => key === event.key) ?? [];
    if (fate && !event.defaultPrevented && !event.repeat) decide(fate);
    if (event.key === "j" || event.key === "k") setPosition(Math.max(at + (event.key === "j" ? 1 : -1), 0));
    if (event.key === "x" && current) setChosen(toggled(chosen, current.id));
  });
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (at > 0) row.current?.scrollIntoView({ block: "nearest" });
  }, [at]);

  return (
    <div className="card">
      <div className="row sticky top-0 z-10 rounded-t-lg border-b bg-side px-3.5 py-2">
        <Check
          className="mr-auto"
          label={
            selected.length > 0 ? `${selected.length} selected` : `Select all ${left.length}${hasMore ? " shown" : ""}`
          }
          checked={selected.length > 0 && selected.length === left.length}
          onChange={({ target }) => setChosen(target.checked ? left.map(({ id }) => id) : [])}
        />
        {!current && selected.length === 0 && <span className="meta">Choose a record first</span>}
        {choices.map(([fate, [key, label]]) => (
          <Button
            key={fate}
            aria-keyshortcuts={key}
            pending={many.isPending && many.variables === fate}
            onClick={() => decide(fate)}
          >
            {label}{" "}
            <span aria-hidden className="max-md:hidden">
              <Key>{key.toUpperCase()}</Key>
            </span>
          </Button>
        ))}
        {many.error && <Refusal error={many.error} className="basis-full" />}
      </div>
      <ul className="divide-y">
        {left.map((record, index) => (
          <li
            key={record.id}
            ref={index === at ? row : undefined}
            aria-current={index === at}
            className="grid scroll-mt-16 grid-cols-1 gap-2 px-3.5 py-2 aria-[current=true]:shadow-[inset_3px_0_var(--color-accent)]"
          >
            <div className="flex items-center gap-2.5">
              <input
                type="checkbox"
                className="size-5 shrink-0 md:size-3.5"
                aria-label={`Select ${headingOf(record)}`}
                checked={chosen.includes(record.id)}
                onChange={() => setChosen(toggled(chosen, record.id))}
              />
              <button
                type="button"
                className="touch min-w-0 flex-1 truncate text-left font-medium"
                onClick={() => setPosition(index)}
              >
                {headingOf(record)}
              </button>
              <span className="meta shrink-0">{record.agentName}</span>
              <Badge>{inWords(record.type)}</Badge>
            </div>
            {index === at && (
              <div className="ml-6 grid grid-cols-1 gap-1 pb-1">
                <Excerpt>{record.content}</Excerpt>
              </div>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}

export function LegacyReview() {
  const { team, project_id } = useTeam();
  const filter = { project_id, trust_state: "legacy", limit: BATCH } as const;
  const [decisions, memories] = [useRead("decision_list", filter), useRead("memory_list", filter)];
  const common = { approve: ["a", "Approve"], archive: ["e", "Archive"] } satisfies Record<string, [string, string]>;
  function tab(
    label: string,
    read: typeof decisions | typeof memories,
    fates: ComponentProps<typeof Queue>["fates"],
  ): [ReactNode, ReactNode] {
    const { items = [], nextCursor = null } = read.data ?? {};
    const queue =
      items.length > 0 ? (
        <Queue records={items} hasMore={nextCursor !== null} fates={fates} />
      ) : (
        <Empty icon={CheckCheckIcon} title={`No legacy ${label.toLowerCase()} to review`} />
      );
    return [
      <>
        {label}{" "}
        <Badge>
          {items.length}
          {nextCursor && "+"}
        </Badge>
      </>,
      <Loaded<unknown> key={label} read={read}>
        {() => queue}
      </Loaded>,
    ];
  }
  return (
    <Section
      title="Review legacy records"
      caption={`An imported record is in no prompt. ${team.contextRelated ? "Once approved, it is given to any member whose work it matches." : "Approving lets in boundaries, core context, and lessons of high importance."} J and K move, and X selects.`}
    >
      <UrlTabs
        label="Legacy records"
        tabs={{
          decisions: tab("Decisions", decisions, { ...common, boundary: ["b", "Make boundary"] }),
          memories: tab("Memories", memories, common),
        }}
      />
    </Section>
  );
}
