// Which graph a command means when it names none.

import type { GraphStatus } from "../../core/vocabulary.ts";
import type { GraphFit } from "./implied-names.ts";

type Test = GraphFit[number];

const withStatus =
  (...statuses: GraphStatus[]): Test =>
  ({ status }) =>
    statuses.includes(status);

const isUnderway = withStatus("running", "paused", "failed");
const isReady: Test = ({ hasWorkToLand }) => hasWorkToLand;
const isLanded: Test = ({ landedCommit, revertedCommit }) => landedCommit !== null && revertedCommit === null;

export const fits = {
  draft: [withStatus("draft")],
  running: [withStatus("running")],
  paused: [withStatus("paused")],
  underway: [isUnderway],
  open: [withStatus("draft", "running", "paused", "failed")],
  ready: [isReady],
  landed: [isLanded],
  reviewable: [isReady, isLanded],
  followable: [isUnderway, isReady, withStatus("draft"), () => true],
  readable: [(graph) => isUnderway(graph) || isReady(graph), withStatus("draft"), () => true],
} satisfies Record<string, GraphFit>;
