import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { useSyncExternalStore } from "react";

export function usePathPart(name: string): string {
  const parts: Record<string, string> = useParams({ strict: false });
  return parts[name] ?? "";
}

/** State that belongs in the URL. */
export function useUrlState(name: string, fallback = ""): [string, (value: string) => void] {
  const navigate = useNavigate();
  const search: Record<string, string> = useSearch({ strict: false });
  const set = (value: string) =>
    void navigate({
      to: ".",
      replace: true,
      search: (old: object) => ({ ...old, [name]: value === fallback ? "" : value }),
    });
  return [search[name] || fallback, set];
}

const keptListeners = new Set<() => void>();

function onKeptChange(listener: () => void): () => void {
  keptListeners.add(listener);
  return () => void keptListeners.delete(listener);
}

/** State that outlasts a reload. All who use a key see each other's changes. */
export function useKept(key: string, fallback = "", storage = localStorage): [string, (value: string) => void] {
  function set(value: string) {
    storage.setItem(key, value);
    for (const listener of keptListeners) listener();
  }
  return [useSyncExternalStore(onKeptChange, () => storage.getItem(key)) ?? fallback, set];
}

/** The same for any JSON. A change is made to what is stored by then, so that several in a row all count. */
export function useKeptJson<Value>(key: string, fallback: Value, storage = localStorage) {
  const [json, setJson] = useKept(key, "", storage);
  const parse = (text: string | null): Value => (text ? JSON.parse(text) : fallback);
  const change = (next: (before: Value) => Value) => setJson(JSON.stringify(next(parse(storage.getItem(key)))));
  return [parse(json), change] as const;
}
