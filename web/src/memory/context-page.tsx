import { keepPreviousData } from "@tanstack/react-query";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { useRead } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { Select } from "../ui/fields.tsx";
import { SearchBox } from "../ui/filters.tsx";
import { inWords } from "../ui/format.tsx";
import { hostWords } from "../ui/host-words.ts";
import { useUrlState } from "../ui/kept-state.ts";
import { Loaded, ROWS } from "../ui/loaded.tsx";
import { Code } from "../ui/markdown.tsx";
import { Fold, Meter, Notice, Page, Section } from "../ui/page.tsx";
import { Remedy } from "./remedies.tsx";

function Preview({
  text,
  tokens,
  budget,
  warnings,
  included,
  omitted,
  agent,
}: OutputOf<"context_preview"> & { agent: string }) {
  const memories = included.filter(({ kind }) => kind === "memory").length;
  const use = (value: number, of: number, what: string) => {
    const words = `${value.toLocaleString("en")} of ${of.toLocaleString("en")} ${what}`;
    return (
      <div className="grid gap-1.5">
        <p className="tabular-nums">{words}</p>
        <Meter label={words} value={value} of={of} />
      </div>
    );
  };
  const kindOf = (kind: string) => <span className="meta w-16 shrink-0">{inWords(kind)}</span>;
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning}>{hostWords(warning)}</Notice>
      ))}
      <Section title="Budget used">
        <div className="card grid gap-6 p-4 sm:grid-cols-2">
          {use(tokens, budget.tokens, "tokens")}
          {use(memories, budget.memories, "memories")}
        </div>
      </Section>
      <Section title="It will be told">
        {included.length === 0 ? (
          <p className="text-muted">Nothing beyond its charter and its mail.</p>
        ) : (
          <ul className={ROWS}>
            {included.map(({ id, kind, label }) => (
              <li key={id} className="!py-2.5 flex items-baseline gap-2">
                {kindOf(kind)}
                {label}
              </li>
            ))}
          </ul>
        )}
        {text && (
          <Fold summary="The compiled text">
            <Code>{text}</Code>
          </Fold>
        )}
      </Section>
      {omitted.length > 0 && (
        <Section title="Left out" caption="In a large store, these are the newest records and the best matches.">
          <ul className={ROWS}>
            {omitted.map((omission) => (
              <li key={omission.id} className="row !py-2.5">
                {kindOf(omission.kind)}
                <div className="min-w-48 flex-1">
                  <p>{omission.label}</p>
                  <p className="meta">{omission.explanation}</p>
                </div>
                <Remedy omission={omission} agent={agent} />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

export function ContextPage() {
  const { project_id, active, path } = useTeam();
  const [agent_name, setAgent] = useUrlState("agent", active[0]?.name ?? "Coordinator");
  const [query, setQuery] = useUrlState("task");
  const read = useRead("context_preview", { project_id, agent_name, query }, { placeholderData: keepPreviousData });
  return (
    <Page
      title="What will this agent know?"
      trail={[["Team Memory", path("/memories")]]}
      subtitle="The context that a turn would get, worked out without calling a model."
    >
      <div className="row">
        <Select
          bare
          label="Agent"
          value={agent_name}
          onChoose={setAgent}
          choices={[...new Set([...active.map(({ name }) => name), agent_name])]}
        />
        <SearchBox label="Type a task" value={query} onSearch={setQuery} />
      </div>
      <Loaded read={read}>{(preview) => <Preview {...preview} agent={agent_name} />}</Loaded>
    </Page>
  );
}
