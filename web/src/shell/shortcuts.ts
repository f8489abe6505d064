import { useNavigate } from "@tanstack/react-router";
import { useRef } from "react";
import { isForField, useKeys } from "../ui/keys.tsx";
import type { Place } from "./places.ts";

const CHORD_MS = 1500;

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
