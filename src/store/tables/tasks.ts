import type * as words from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";

export interface NodeSpec {
  assignee: string | null;
  role: string | null;
  when: { task: string; outcome: string } | null;
  mutates: boolean;
  check: string | null;
  reviewer: string | null;
  maxAttempts: number;
  /** The task whose work it changes. Its member goes on in that one's conversation. */
  revises?: string;
  /** A commit that the host merges in before any member is woken. */
  merges?: string;
}

/** What the operator has asked for, in their own words. */
interface Goals {
  id: string;
  team_id: string;
  text: string;
  topic: string;
  /** The place in the log of the message that gave it. */
  seq: number;
  status: words.GoalStatus;
  /** Its graph starts with no word from the operator. */
  starts: Flag;
  base: string | null;
  /** The commit to start from, if the base was fetched from a forge. */
  base_commit: string | null;
  /** The issue that its text came from. Such a text is not the operator's own. */
  issue: number | null;
  schedule_id: string | null;
  /** The latest graph that was made for it. */
  graph_id: string | null;
  created_at: number;
}

interface Graphs {
  id: string;
  team_id: string;
  name: string;
  status: words.GraphStatus;
  creator: string;
  revision: number;
  /** The team's workspace when the graph was made, and that folder's path within its repository. */
  workspace: string | null;
  prefix: string;
  /** Null if no node changes files. */
  branch: string | null;
  /** The commit that its branch was cut from, and the user's branch that was there. */
  base: string | null;
  base_branch: string | null;
  /** Its branch as of the last merge, and the team's check if that passed there. */
  checked_commit: string | null;
  checked_by: string | null;
  /** The commit that took it into the user's branch. */
  landed: string | null;
  landed_branch: string | null;
  /** Where the user's branch and its own were when it landed. */
  landed_from: string | null;
  landed_head: string | null;
  /** The commit that undid its landing. */
  reverted: string | null;
  goal_id: string | null;
  /** The branch that it was asked to start from and land on, if not the one that is checked out. */
  lands_on: string | null;
  /** The commit to start from, if that is not the tip of the user's own copy of that branch. */
  base_commit: string | null;
  /** Its branch as the operator last saw it, and as they saw it before that. */
  last_look: string | null;
  previous_look: string | null;
  completed_at: number | null;
  created_at: number;
  updated_at: number;
}

interface Tasks {
  id: string;
  team_id: string;
  subject: string;
  description: string;
  status: words.TaskStatus;
  owner: string | null;
  creator: string;
  topic: string;
  write_scopes: Json<string[]>;
  revision: number;
  /** Only its first completion counts as progress. */
  was_completed: Flag;
  /** How many of its blockers are unfinished. */
  waiting: number;
  /** Tasks that wait for the same thing share a queue, so the host looks at each queue and not at each task. */
  queue: string | null;
  /** Why a node stands where it does. */
  reason: string;
  graph_id: string | null;
  key: string | null;
  spec: Json<NodeSpec> | null;
  /** A node that was skipped with none lies on a branch that was not taken. */
  outcome: string | null;
  summary: string | null;
  contract_id: string | null;
  contract_version: number | null;
  /** The command that it passed. */
  checked_by: string | null;
  merged: string | null;
  created_at: number;
  updated_at: number;
}

/** One member's try at a node, or review of such a try. */
interface Attempts {
  id: string;
  team_id: string;
  graph_id: string;
  task_id: string;
  number: number;
  kind: "work" | "review";
  member: string;
  stage: words.AttemptStage;
  /** An attempt that mends the one before it goes on in its conversation and worktree. */
  conversation: string;
  worktree: string | null;
  branch: string | null;
  preparation: "cut" | "catch-up" | null;
  /** Since the operator last stepped in. */
  setbacks: Json<{ failures: number; conflicts: number }>;
  /** The files that it was given with conflicts in them. */
  conflicts: Json<string[]>;
  /** The operator has taken its worktree as it stands. */
  accepted: Flag;
  brief: string;
  notice_id: string | null;
  /** Its work is the difference between these two commits. */
  base: string | null;
  head: string | null;
  summary: string | null;
  outcome: string | null;
  started_at: number;
  ended_at: number | null;
}

interface Evidence {
  id: string;
  graph_id: string;
  task_id: string;
  attempt_id: string | null;
  kind: words.EvidenceKind;
  text: string;
  output: string | null;
  /** Set if `output` is only an excerpt. */
  output_id: string | null;
  at: number;
}

/** What a command printed, where that was too long to show. */
interface Outputs {
  id: string;
  team_id: string;
  /** Null for setup and checks. */
  member: string | null;
  command: string;
  text: string;
  at: number;
}

export interface TaskTables {
  goals: Goals;
  graphs: Graphs;
  tasks: Tasks;
  task_edges: { task_id: string; blocker_id: string };
  /** The write scopes of unfinished tasks (`whole`), and every folder above them. */
  task_scopes: { team_id: string; path: string; whole: Flag; task_id: string };
  attempts: Attempts;
  evidence: Evidence;
  outputs: Outputs;
}
