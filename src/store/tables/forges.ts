import type * as words from "../../core/vocabulary.ts";
import type { Flag, Json } from "../columns.ts";

/** What the owner has chosen. Whatever is left out has a default, or is found from the `origin` remote. */
export interface ForgeSettings {
  kind?: words.ForgeKind | undefined;
  url?: string | undefined;
  repository?: string | undefined;
  token_env?: string | undefined;
  label?: string | undefined;
  merge?: "never" | "approved" | undefined;
  poll?: number | string | undefined;
  max_running?: number | undefined;
  max_rounds?: number | undefined;
  ignore?: string[] | undefined;
}

/** Where a repository is. `url` is the forge's home page, and `repository` is OWNER/NAME. */
export interface ForgeAddress {
  kind: words.ForgeKind;
  url: string;
  repository: string;
}

/** What connecting found out. */
export interface ForgeSite extends ForgeAddress {
  login: string;
  defaultBranch: string;
  mayListJobs: boolean;
}

interface Forges {
  team_id: string;
  settings: Json<ForgeSettings>;
  /** Null until the settings have been tried. */
  site: Json<ForgeSite> | null;
  problem: string | null;
  failures: number;
  polled_at: number | null;
  /** The forge has asked to be left alone until then. */
  quiet_until: number | null;
}

/** A pull request, as it was last seen. */
export interface PullRecord {
  number: number;
  url: string;
  state: words.PullState;
  head: string;
  ci: words.CiState;
  checks: { name: string; state: words.CheckState }[];
  /** Each writer's latest verdict. */
  reviews: { author: string; verdict: words.ReviewVerdict; isCurrent: boolean }[];
}

/** One piece of work that the forge knows of: an issue, a pull request, or the one and then the other. */
interface ForgeJobs {
  id: string;
  team_id: string;
  /** The repository's URL, since a team can be connected to another. */
  repository: string;
  stage: words.ForgeJobStage;
  goal_id: string | null;
  graph_id: string | null;
  issue: number | null;
  /** The issue as it was when it was labelled. */
  issue_text: string | null;
  /** The id of the event that labelled it. Null if the operator gave the work. */
  labelling: string | null;
  /** The status comment, and what it says. */
  comment_id: number | null;
  comment_text: string | null;
  publishes: Flag;
  /** Somebody waits for the outcome of the next poll. */
  is_requested: Flag;
  /** The branch that the pull request is for, and the last commit of it that the graph's branch is known to hold. */
  base: string | null;
  base_head: string | null;
  /** The last commit that the forge's branch and the graph's both had, and the graph's revision at that time. */
  pushed: string | null;
  pushed_revision: number | null;
  pull: Json<PullRecord> | null;
  rounds: number;
  /** The tasks of the round whose result has not been pushed yet. */
  round_tasks: Json<string[]>;
  /** Why it has stopped or ended. */
  note: string | null;
  problem: string | null;
  updated_at: number;
}

/** Where the reply to a line comment goes. */
export interface ReviewThread {
  id: number;
  path: string;
  line: number;
  side: "new" | "old";
  commit: string;
}

/** Something on the forge that has been dealt with, or a comment of the host's, so that neither happens twice. */
interface ForgeEntries {
  job_id: string;
  key: string;
  /** `working`: a round has it. `due`: its comment is to be written. */
  status: "working" | "due" | "done";
  data: Json<{ text?: string; thread?: ReviewThread | undefined }> | null;
  /** When its comment was sent, if no answer has come. */
  sent_at: number | null;
}

export interface ForgeTables {
  forges: Forges;
  forge_jobs: ForgeJobs;
  forge_entries: ForgeEntries;
}
