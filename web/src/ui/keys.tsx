import { useEffect, useEffectEvent } from "react";

export const Key = ({ children }: { children: string }) => (
  <kbd className="rounded border bg-side px-1 font-sans text-muted text-xs">{children}</kbd>
);

/** Whether a key press is meant for a field or a dialog, and not for the page. */
export const isForField = ({ target, metaKey, ctrlKey, altKey }: globalThis.KeyboardEvent) =>
  metaKey ||
  ctrlKey ||
  altKey ||
  (target instanceof Element && target.closest("input:not([type=checkbox]), textarea, select, [role=dialog]") !== null);

/** The shell captures, so that a page can tell by `defaultPrevented` that a key has been used. */
export function useKeys(onKey: (event: globalThis.KeyboardEvent) => void, capture = false): void {
  const listener = useEffectEvent(onKey);
  useEffect(() => {
    const stop = new AbortController();
    addEventListener("keydown", (event) => listener(event), { signal: stop.signal, capture });
    return () => stop.abort();
  }, [capture]);
}
