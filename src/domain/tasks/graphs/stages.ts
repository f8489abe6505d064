import { type AttemptStage, attemptStages } from "../../../core/vocabulary.ts";

type Stage = {
  /** If the host dies: the stage is done again, waits for the operator to say whether it took effect, or is not affected. */
  afterCrash: "repeat" | "uncertain" | "unaffected";
  /** The stages that can follow. With none, the attempt has ended. */
  next: readonly AttemptStage[];
} & (
  | {
      runBy: "host";
      /** A lease on the graph lets only one of its attempts run this stage at a time, and only while the graph is running. */
      lease: "attempt" | "graph";
    }
  | { runBy: "scheduler" | "member" | "reviewer" | "operator" | "nobody" }
);

const ended = { runBy: "nobody", afterCrash: "unaffected", next: [] } as const;

/** An attempt's stages. A review is an attempt too, which goes only from `waiting` through `working` to its end. */
export const stages = {
  preparing: {
    runBy: "host",
    lease: "attempt",
    afterCrash: "repeat",
    next: ["waiting", "checking", "failed", "cancelled"],
  },
  waiting: { runBy: "scheduler", afterCrash: "unaffected", next: ["working", "checking", "cancelled"] },
  working: {
    runBy: "member",
    afterCrash: "uncertain",
    next: ["checking", "completed", "blocked", "uncertain", "cancelled"],
  },
  checking: {
    runBy: "host",
    lease: "attempt",
    afterCrash: "uncertain",
    next: ["reviewing", "merging", "completed", "failed", "uncertain", "cancelled"],
  },
  reviewing: {
    runBy: "reviewer",
    afterCrash: "unaffected",
    next: ["merging", "completed", "failed", "blocked", "cancelled"],
  },
  merging: { runBy: "host", lease: "graph", afterCrash: "repeat", next: ["completed", "failed", "cancelled"] },
  uncertain: { runBy: "operator", afterCrash: "unaffected", next: ["checking", "cancelled"] },
  completed: ended,
  failed: ended,
  blocked: ended,
  cancelled: ended,
} as const satisfies Record<AttemptStage, Stage>;

/** The stages at which the host has a step of its own to run. */
export type HostStage = {
  [Name in AttemptStage]: (typeof stages)[Name]["runBy"] extends "host" ? Name : never;
}[AttemptStage];

export const isHostStage = (stage: AttemptStage): stage is HostStage => stages[stage].runBy === "host";

export const hostStages = attemptStages.filter(isHostStage);

export const uncertainAfterCrash = attemptStages.filter((stage) => stages[stage].afterCrash === "uncertain");

export const leasesGraph = (stage: AttemptStage) => isHostStage(stage) && stages[stage].lease === "graph";

export const hasEnded = (stage: AttemptStage) => stages[stage].next.length === 0;

export const canFollow = (from: AttemptStage, to: AttemptStage) =>
  from === to || stages[from].next.some((it) => it === to);
