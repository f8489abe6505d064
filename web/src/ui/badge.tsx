import type { ReactNode } from "react";
import { inWords } from "./format.tsx";

export const tones = {
  plain: "bg-wash text-muted",
  accent: "bg-accent/10 text-accent",
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
};
export type Tone = keyof typeof tones;

export const Badge = ({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) => (
  <span
    className={`inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-xs ${tones[tone]}`}
  >
    {children}
  </span>
);

/** Colour is kept for state, and a state has one colour wherever it shows. */
const states: [Tone, RegExp][] = [
  ["good", /^(agreed|approved?|completed|merged|active|landed|paired|answered)$/],
  ["accent", /^(working|running|in_progress|preparing|checking|reviewing|merging|ready(_for_review)?|review)$/],
  [
    "warn",
    /^(waiting|paused|proposed|escalat.*|held(_up)?|awaiting_approval|uncertain|legacy|action|budget|stalled|unchecked|interrupted|suspended|cut-off)$/,
  ],
  ["bad", /^(parked|unreachable|reject(ed)?|failed)$/],
];

export const toneOf = (state: string) => states.find(([, pattern]) => pattern.test(state))?.[0] ?? "plain";

export const State = ({ is }: { is: string }) => <Badge tone={toneOf(is)}>{inWords(is)}</Badge>;
