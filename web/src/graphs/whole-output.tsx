import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Paged } from "../ui/loaded.tsx";
import { Code } from "../ui/markdown.tsx";

function Pages({ id, search }: { id: string; search: string }) {
  const pattern = search && `(?i)${search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`;
  const list = useInfiniteQuery({
    queryKey: ["output_read", { output_id: id, pattern }, "pages"],
    queryFn: ({ pageParam: from_line, signal }) => call("output_read", { output_id: id, pattern, from_line }, signal),
    initialPageParam: 1,
    getNextPageParam: (page) => page.nextLine,
    select: ({ pages }) => pages.filter(({ text }) => text),
  });
  return (
    <Paged list={list} empty={<p className="text-muted">No line matches.</p>} className="grid grid-cols-1 gap-2">
      {({ text, nextLine }) => (
        <li key={nextLine}>
          <Code>{text}</Code>
        </li>
      )}
    </Paged>
  );
}

/** All that a command printed, where the record shows only an excerpt. */
export function WholeOutput({ id }: { id: string }) {
  const [isOpen, setOpen] = useState(false);
  const [search, setSearch] = useState("");
  return (
    <>
      <Button className="mt-2" onClick={() => setOpen(true)}>
        Read or search all of it
      </Button>
      {isOpen && (
        <Dialog title="The whole output" shape="wide" onClose={() => setOpen(false)}>
          <Input
            bare
            type="search"
            label="Search"
            placeholder="Show only the lines that hold…"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
          <Pages id={id} search={search} />
        </Dialog>
      )}
    </>
  );
}
