import type { UseInfiniteQueryResult, UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Notice } from "./page.tsx";
import { refusalParts } from "./refusal.tsx";

type Read<Data> = Pick<UseQueryResult<Data>, "data" | "error"> & { refetch(): unknown };

/** What has been read stays on screen when reading it again fails, under a notice that stays too. */
export function Loaded<Data>({ read, children }: { read: Read<Data>; children(data: Data): ReactNode }) {
  const { data, error } = read;
  return (
    <>
      {error && (
        <Notice tone="bad" action={<Button onClick={() => read.refetch()}>Try again</Button>}>
          {data !== undefined && "This could not be reloaded, and may be out of date. "}
          {refusalParts(error.message).words}
        </Notice>
      )}
      {data !== undefined
        ? children(data)
        : !error && <div role="status" aria-label="Loading" className="h-16 animate-pulse rounded-lg bg-wash/60" />}
    </>
  );
}

interface PagedProps<Item> {
  list: UseInfiniteQueryResult<Item[]>;
  empty: ReactNode;
  className?: string;
  children(item: Item, index: number): ReactNode;
}

export const ROWS = "card divide-y *:p-3.5";

export const ShowMore = ({ list }: { list: UseInfiniteQueryResult<unknown> }) =>
  list.hasNextPage && (
    <Button className="justify-self-center" pending={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
      Show more
    </Button>
  );

export const Paged = <Item,>({ list, empty, className = ROWS, children }: PagedProps<Item>) => (
  <Loaded read={list}>
    {(items) => (
      <>
        {items.length > 0 ? <ul className={className}>{items.map(children)}</ul> : empty}
        <ShowMore list={list} />
      </>
    )}
  </Loaded>
);
