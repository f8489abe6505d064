import { useNavigate } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Place } from "./places.ts";

const CHORD_MS = 1500;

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

export function useShortcuts(places: Place[], openPalette: () => void): void {
  const navigate = useNavigate();
  const chordUntil = useRef(0);
  useKeys((event) => {
    const go = (to: string) => () => void navigate({ to });
    const focus = (selector: string) => () => document.querySelector<HTMLElement>(selector)?.focus();
    const withCommand: Record<string, () => void> = { k: openPalette, 6: go("/") };
    const alone: Record<string, () => void> = {
      "?": openPalette,
      "/": focus("main [type=search]"),
      c: focus("[data-composer]"),
    };
    const place = Date.now() < chordUntil.current && places.find(({ key }) => key === event.key);
    const act =
      event.metaKey || event.ctrlKey
        ? withCommand[event.key]
        : isForField(event)
          ? undefined
          : place
            ? go(place.to)
            : alone[event.key];
    chordUntil.current = !act && event.key === "g" && !isForField(event) ? Date.now() + CHORD_MS : 0;
    if (act) event.preventDefault();
    act?.();
  }, true);
}
