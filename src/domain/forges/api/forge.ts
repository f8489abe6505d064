import type { CheckState, PullState, ReviewVerdict } from "../../../core/vocabulary.ts";
import type { ReviewThread } from "../../../store/tables/forges.ts";

/** What Troupe needs of a forge. GitHub and Gitea each have an adapter. */
export interface Forge {
  login(): Promise<string>;
  repository(): Promise<{ defaultBranch: string; mayPush: boolean }>;
  /** Each is a call that changes nothing, with the right that it shows the token to have. */
  trials(branch: string): [right: string, trial: () => Promise<unknown>][];
  /** Whether the token can find the jobs of the forge's own CI, for their logs. */
  mayListJobs(): Promise<boolean>;
  ensureLabel(name: string): Promise<void>;
  isWriter(login: string): Promise<boolean>;
  /** Undefined if there is no such branch. */
  branchHead(branch: string): Promise<string | undefined>;

  /** The open ones. */
  labelledIssues(label: string): Promise<Issue[]>;
  issue(number: number): Promise<Issue | undefined>;
  /** The last time that the issue was given the label. */
  labelling(issue: Issue, label: string): Promise<Labelling | undefined>;
  /** Of an issue or a pull request, oldest first. */
  comments(number: number): Promise<Comment[]>;
  addComment(number: number, body: string): Promise<number>;
  /** False if somebody has deleted it. */
  editComment(id: number, body: string): Promise<boolean>;

  /** Whether it is open or not. */
  findPull(branch: string, base: string): Promise<Pull | undefined>;
  openPull(pull: { head: string; base: string; title: string; body: string }): Promise<Pull>;
  pull(number: number): Promise<Pull>;
  reviews(number: number): Promise<{ reviews: Review[]; lineComments: LineComment[] }>;
  reply(number: number, thread: ReviewThread, body: string): Promise<void>;
  checks(commit: string): Promise<Check[]>;
  /** The end of the log of each CI job that failed, by the job's name. */
  failedLogs(commit: string): Promise<Record<string, string>>;
  /** The forge refuses if the head is another. */
  merge(number: number, head: string): Promise<void>;
}

export interface Comment {
  id: number;
  author: string;
  isBot: boolean;
  body: string;
}

export interface Issue extends Omit<Comment, "id"> {
  number: number;
  title: string;
  isOpen: boolean;
  isPull: boolean;
  labels: string[];
  updatedAt: string;
}

export interface Labelling {
  id: string;
  actor: string;
  /** Whether the title or the text has changed since, or may have. It is asked after the issue was read. */
  wasEditedSince(): Promise<boolean>;
}

export interface Pull {
  number: number;
  url: string;
  state: PullState;
  head: string;
  base: string;
  mergeCommit: string | null;
}

export interface Review extends Comment {
  /** A `draft` has not been sent yet. */
  state: ReviewVerdict | "commented" | "dismissed" | "draft";
  commit: string;
}

export interface LineComment extends Comment {
  reviewId: number | null;
  thread: ReviewThread;
  isResolved: boolean;
}

export interface Check {
  name: string;
  state: CheckState;
  description: string;
}
