import { BrainIcon } from "lucide-react";
import { oneOf } from "../../../src/core/lists.ts";
import { importances, memoryTypes, trustStates } from "../../../src/core/vocabulary.ts";
import { call } from "../api/client.ts";
import { usePages } from "../api/queries.ts";
import { useTeam } from "../api/team.ts";
import { ForOwner } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { SearchBox, UrlFilter } from "../ui/filters.tsx";
import { Form } from "../ui/form.tsx";
import { worded } from "../ui/format.tsx";
import { useUrlState } from "../ui/kept-state.ts";
import { Paged } from "../ui/loaded.tsx";
import { noteDone } from "../ui/notes.ts";
import { Empty, Fold } from "../ui/page.tsx";
import { MemoryFields, MemoryItem, memoryFields, memoryIn } from "./memory-item.tsx";
import { reachInWords } from "./reach.ts";

export function MemoryTab() {
  const { team, project_id } = useTeam();
  const [query, setQuery] = useUrlState("q");
  const [[agent_name], [type], [trust], [importance]] = [
    useUrlState("agent"),
    useUrlState("type"),
    useUrlState("trust"),
    useUrlState("importance"),
  ];
  const [tags, setTags] = useUrlState("tags");
  const filter = {
    project_id,
    agent_name,
    tags,
    type: oneOf(memoryTypes, type),
    trust_state: oneOf(trustStates, trust),
    importance: oneOf(importances, importance),
    limit: 30,
  };
  const isArchive = trust === "archived";
  const list = usePages(
    isArchive ? "memory_list" : "memory_search",
    isArchive ? { ...filter, archived: true } : { ...filter, query },
  );
  const isFiltered = Boolean(query || agent_name || type || trust || importance || tags);
  const names = [...new Set(["Coordinator", ...team.members.map(({ name }) => name)])];
  const empty = (
    <Empty icon={BrainIcon} title={isFiltered ? "No memory matches" : "No agent memory recorded yet"}>
      {!isFiltered && "Members record what they learn as they work. You can add to it too."}
    </Empty>
  );
  return (
    <>
      <ForOwner>
        <div className="card px-4 py-2.5">
          <Fold summary={<span className="font-medium text-ink">Create memory entry</span>}>
            <Form
              submit="Create memory"
              initial={memoryFields()}
              onSubmit={async (values) => {
                const made = await call("memory_record", {
                  project_id,
                  agent_name: values.text("agent_name"),
                  ...memoryIn(values),
                });
                noteDone(`Recorded. ${reachInWords(made, team)}.`);
              }}
            >
              <MemoryFields>
                <Select label="Agent name" name="agent_name" choices={names} />
              </MemoryFields>
            </Form>
          </Fold>
        </div>
      </ForOwner>
      <div className="row">
        {!isArchive && <SearchBox label="Search memory" value={query} onSearch={setQuery} />}
        <UrlFilter name="agent" label="Filter by agent" none="Any agent" choices={names} />
        <UrlFilter name="type" label="Filter by type" none="Any type" choices={worded(memoryTypes)} />
        <UrlFilter name="importance" label="Filter by importance" none="Any importance" choices={worded(importances)} />
        <UrlFilter
          name="trust"
          label="Filter by trust"
          none="Any trust"
          choices={worded([...trustStates, "archived"])}
        />
        <SearchBox label="Tag" className="w-24" value={tags} onSearch={setTags} />
      </div>
      <Paged list={list} empty={empty}>
        {(memory) => <MemoryItem key={memory.id} memory={memory} />}
      </Paged>
    </>
  );
}
