import { CheckCheckIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useEffect, useRef, useState } from "react";
import { clip } from "../../../src/core/text.ts";
import { call } from "../api/client.ts";
import { useChange, useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import type { Decision, Memory } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, complain } from "../ui/button.tsx";
import { Excerpt } from "../ui/excerpt.tsx";
import { Check, toggled } from "../ui/fields.tsx";
import { inWords } from "../ui/format.tsx";
import { isForField, Key, useKeys } from "../ui/keys.tsx";
import { Loaded } from "../ui/loaded.tsx";
import { Empty, Section } from "../ui/page.tsx";
import { UrlTabs } from "../ui/tabs.tsx";

type Legacy = Decision | Memory;
type Fate = "approve" | "boundary" | "archive";

const BATCH = 100;

function settle(project_id: string, record: Legacy, fate: Fate): Promise<unknown> {
  const { id, revision: expected_revision } = record;
  if (!("title" in record))
    return fate === "archive"
      ? call("memory_archive", { project_id, memory_id: id })
      : call("memory_approve", { project_id, memory_id: id, expected_revision });
  const about = { project_id, decision_id: id, expected_revision };
  return fate === "archive"
    ? call("decision_update", { ...about, status: "archived" })
    : call("decision_approve", { ...about, type: fate === "boundary" ? "architectural" : undefined });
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
  const { project_id } = useTeam();
  const [position, setPosition] = useState(0);
  const [chosen, setChosen] = useState<string[]>([]);
  // A record leaves the list as its key is pressed, so that the next press is for the next record.
  const [leaving, setLeaving] = useState<Legacy[]>([]);
  const left = records.filter((record) => !leaving.some(({ id }) => id === record.id));
  const at = Math.max(Math.min(position, left.length - 1), 0);
  const current = left[at];
  const selected = left.filter(({ id }) => chosen.includes(id));
  const change = useChange(async ({ some, fate }: { some: Legacy[]; fate: Fate }) => {
    for (const record of some) await settle(project_id, record, fate);
  });

  function decide(fate: Fate): void {
    const some = selected.length > 0 ? selected : current ? [current] : [];
    setLeaving((before) => [...before, ...some]);
    setChosen([]);
    void change
      .mutateAsync({ some, fate })
      .catch(complain)
      .then(() => setLeaving((before) => before.filter((record) => !some.includes(record))));
  }

  const choices = Object.entries(fates) as [Fate, [string, string]][];
  useKeys((event) => {
    if (isForField(event)) return;
    const [fate] = choices.find(([, [key]]) => key === event.key) ?? [];
    if (fate && !event.defaultPrevented) decide(fate);
    if (event.key === "j" || event.key === "k") setPosition(at + (event.key === "j" ? 1 : -1));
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
        {choices.map(([fate, [key, label]]) => (
          <Button key={fate} aria-keyshortcuts={key} onClick={() => decide(fate)}>
            {label}{" "}
            <span aria-hidden>
              <Key>{key.toUpperCase()}</Key>
            </span>
          </Button>
        ))}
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
                className="size-3.5 shrink-0"
                aria-label={`Select ${headingOf(record)}`}
                checked={chosen.includes(record.id)}
                onChange={() => setChosen(toggled(chosen, record.id))}
              />
              <button
                type="button"
                className="min-w-0 flex-1 truncate text-left font-medium"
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
  const { project_id } = useTeam();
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
      caption="Imported records reach no prompt until you approve them. J and K move, and X selects."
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
