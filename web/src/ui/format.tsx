import { useSyncExternalStore } from "react";
import { plural } from "../../../src/core/text.ts";
import type { BackendName } from "../../../src/core/vocabulary.ts";
import type { Budget } from "../api/types.ts";
import { capitalised } from "./host-words.ts";

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

function ago(time: Date, now: number): string {
  const seconds = (time.getTime() - now) / 1000;
  if (Math.abs(seconds) > 14 * 86_400) return time.toLocaleDateString(undefined, { dateStyle: "medium" });
  const [unit, length] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return unit && length ? relative.format(Math.trunc(seconds / length), unit) : "just now";
}

const TICK_MS = 30_000;

function onTick(tick: () => void): () => void {
  const timer = setInterval(tick, TICK_MS);
  return () => clearInterval(timer);
}

export function Time({ at }: { at: string }) {
  useSyncExternalStore(onTick, () => Math.floor(Date.now() / TICK_MS));
  const time = new Date(at);
  return (
    <time dateTime={at} title={time.toLocaleString()} className="meta whitespace-nowrap">
      {ago(time, Date.now())}
    </time>
  );
}

export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;

export const money = (dollars: number | null) =>
  dollars === null ? "Unknown" : `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;

export const budgetInWords = ({ dollars, tokens, turns }: Budget) =>
  [
    dollars !== undefined && money(dollars),
    tokens !== undefined && `${compact(tokens)} tokens`,
    turns !== undefined && plural(turns, "turn"),
  ]
    .filter(Boolean)
    .join(", ") || "No limit";

/** With its unit, since a bare number would be taken for seconds. */
export const durationInWords = (seconds: number) =>
  seconds % 60 ? `${seconds}s` : seconds % 3600 ? `${seconds / 60}m` : `${seconds / 3600}h`;

export const backendNames: Record<BackendName, string> = {
  native: "Model API",
  "claude-code": "Claude Code",
  codex: "Codex",
  acp: "ACP agent",
  peer: "Peer",
  external: "External client",
};

export const inWords = (code: string) => capitalised(code.replace(/[_-]/g, " "));

export const worded = (codes: readonly string[]) => codes.map((code) => [code, inWords(code)] as const);
