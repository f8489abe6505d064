import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { useCallback, useRef } from "react";
import type { InputOf, OperationName, OutputOf } from "../../../src/domain/all-operations.ts";
import { call, isFailure, request } from "./client.ts";
import type { ItemOf } from "./types.ts";

/** Nothing is polled. The event stream says what has gone stale. */
export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey: [name] }) {
      if (isFailure(error, "unauthenticated") && name !== "caller_get") void refresh((other) => other === "caller_get");
    },
  }),
});

/** Reads again. A read that is under way is dropped first, so that an older answer cannot arrive after a newer one. */
export async function refresh(isStale: (name: string, input: { project_id?: string }) => boolean): Promise<void> {
  const filter = {
    predicate: ({ queryKey: [name, input] }: { queryKey: readonly unknown[] }) => isStale(String(name), Object(input)),
  };
  await queries.cancelQueries(filter);
  await queries.invalidateQueries(filter);
}

export const readOptions = <Name extends OperationName>(name: Name, input: InputOf<Name>) => ({
  queryKey: [name, input],
  queryFn: ({ signal }: { signal: AbortSignal }) => call(name, input, signal),
});

export const useRead = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: { enabled?: boolean; placeholderData?: typeof keepPreviousData },
) => useQuery<OutputOf<Name>>({ ...readOptions(name, input), ...options });

/** A list that is short enough to choose from. It is empty until it has been read. */
export function useAll<Name extends OperationName>(name: Name, input?: InputOf<Name>): ItemOf<Name>[] {
  const { data } = useRead(name, { ...input, limit: 500 } as InputOf<Name>);
  return (data as { items: ItemOf<Name>[] } | undefined)?.items ?? [];
}

/** A list that grows a page at a time. */
export function usePages<Name extends OperationName>(name: Name, input: InputOf<Name>) {
  type Page = { items: ItemOf<Name>[]; nextCursor: string | null };
  return useInfiniteQuery({
    queryKey: [name, input, "pages"],
    queryFn: ({ pageParam: cursor, signal }) => request<Page>("POST", `/api/ops/${name}`, { ...input, cursor }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    placeholderData: keepPreviousData,
  });
}

export const refreshAll = () => refresh((name) => !/^(caller_get|host_get|catalog_)/.test(name));

/** Why something on screen could not be read, if it could not. */
export const readFailure = () =>
  queries
    .getQueryCache()
    .findAll({ type: "active" })
    .find(({ state }) => state.error && state.data !== undefined)?.state.error;

/** A change. It stays pending until what is on screen shows it, and asking for it again meanwhile does nothing. */
export function useChange<Given = void, Result = unknown>(
  change: (given: Given) => Promise<Result>,
  handlers?: { onSuccess?(result: Result, given: Given): void; onError?(error: Error): void },
) {
  // `isPending` follows a render later, which is too late for a fast second click.
  const isRunning = useRef(false);
  const mutation = useMutation({
    mutationFn: async (given: Given) => {
      try {
        return await change(given);
      } finally {
        await refreshAll();
        isRunning.current = false;
      }
    },
    ...handlers,
  });
  const start = mutation.mutate;
  const mutate = useCallback(
    (given: Given) => {
      if (isRunning.current) return;
      isRunning.current = true;
      start(given);
    },
    [start],
  );
  return { ...mutation, mutate };
}
