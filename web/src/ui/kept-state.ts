import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { useState } from "react";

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

/** State that outlasts a reload. */
export function useKept(key: string, fallback = "", storage = localStorage): [string, (value: string) => void] {
  const [changes, setChanges] = useState<Record<string, string>>({});
  function set(value: string) {
    storage.setItem(key, value);
    setChanges({ [key]: value });
  }
  return [changes[key] ?? storage.getItem(key) ?? fallback, set];
}
