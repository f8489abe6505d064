import { toast } from "sonner";
import { clip } from "../../../src/core/text.ts";
import { Failure } from "../api/client.ts";
import { refreshAll } from "../api/queries.ts";
import { hostWords } from "./host-words.ts";
import { refusalParts } from "./refusal.tsx";

const NOTE_MS = 10_000;

/** For a refusal whose control is no longer on screen. */
export function complain(error: Error): void {
  const isStale = error instanceof Failure && error.isStale;
  const words = isStale ? "That has been changed since, so nothing was done." : refusalParts(error.message).words;
  toast.error(words, { duration: NOTE_MS });
}

/** Says what was done, with the way back if there is one. */
export function noteDone(text: string, undo?: () => unknown, label = "Undo"): void {
  async function takeBack(): Promise<void> {
    await undo?.();
    await refreshAll();
  }
  const action = undo && { label, onClick: () => void takeBack().catch(complain) };
  toast.success(clip(text, 240), { action, duration: undo ? NOTE_MS : undefined });
}

/** What the host warns of stays until it is closed. */
export function noteWarnings(warnings: string[]): void {
  for (const warning of warnings) toast.warning(hostWords(warning), { duration: Infinity, closeButton: true });
}
