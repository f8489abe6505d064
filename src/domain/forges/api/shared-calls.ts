// The calls and answers that GitHub and Gitea have in common.

import { z } from "zod";
import { nameKey, storable } from "../../../core/text.ts";
import type { CheckState } from "../../../core/vocabulary.ts";
import { type ForgeClient, unless } from "./client.ts";
import type { Comment, Forge, Issue, Pull } from "./forge.ts";

export const text = z
  .string()
  .nullish()
  .transform((value) => storable(value ?? ""));

/** Gitea gives null for an empty list. */
export const listOfAll = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** A deleted account is null on GitHub. Gitea's own accounts, such as that of its CI, have ids below zero. */
export const account = z.object({ id: z.number(), login: z.string(), type: z.string().optional() }).nullish();

export const written = z.object({
  id: z.number(),
  user: account,
  body: text,
  performed_via_github_app: z.unknown().optional(),
});

export const asComment = ({ id, user, body, performed_via_github_app: app }: z.output<typeof written>): Comment => ({
  id,
  author: user?.login ?? "",
  isBot: !user || user.id < 0 || user.type === "Bot" || Boolean(app),
  body,
});

const issue = written
  .extend({
    number: z.number(),
    title: text,
    state: z.string(),
    labels: listOfAll(z.union([z.string(), z.object({ name: text }).transform(({ name }) => name)])),
    pull_request: z.unknown().optional(),
    updated_at: z.string(),
  })
  .transform(
    ({ number, title, state, labels, pull_request, updated_at: updatedAt, ...rest }): Issue => ({
      ...asComment(rest),
      ...{ number, title, labels, updatedAt, isOpen: state === "open", isPull: Boolean(pull_request) },
    }),
  );

export const pull = z
  .object({
    number: z.number(),
    html_url: z.url({ protocol: /^https?$/ }),
    state: z.string(),
    merged_at: z.string().nullish(),
    merge_commit_sha: z.string().nullish(),
    head: z.object({ sha: z.string() }),
    base: z.object({ ref: z.string() }),
  })
  .transform(
    ({ number, html_url: url, state, merged_at, merge_commit_sha, head, base }): Pull => ({
      ...{ number, url, head: head.sha, base: base.ref },
      state: merged_at ? "merged" : state === "open" ? "open" : "closed",
      mergeCommit: (merged_at && merge_commit_sha) || null,
    }),
  );

export const hasLabel = ({ labels }: Issue, label: string) => labels.some((own) => nameKey(own) === nameKey(label));

const STATES: Record<string, CheckState> = {
  success: "success",
  ...{ failure: "failure", error: "failure", timed_out: "failure", startup_failure: "failure" },
  ...{ skipped: "skipped", neutral: "skipped", warning: "skipped" },
};

/** One that was cancelled, or that waits for a person, has given no result yet. */
export const checkState = (result: string | null | undefined) => STATES[result ?? ""] ?? "pending";

export const workflowRuns = z
  .object({
    workflow_runs: listOfAll(z.object({ id: z.number(), name: text, head_sha: z.string(), conclusion: text })),
  })
  .transform((page) => page.workflow_runs);

const jobs = z
  .object({ jobs: listOfAll(z.object({ id: z.number(), name: text, conclusion: text })) })
  .transform((page) => page.jobs);

export const MOST_LOGS = 3;

/** A branch's name may hold slashes, which stay. */
export const inPath = (name: string) => name.split("/").map(encodeURIComponent).join("/");

/** `repo` is the repository's path in the API, and `pages` the query that asks for the largest pages. */
export const sharedCalls = (client: ForgeClient, repo: string, pages: string) =>
  ({
    login: async () => (await client.get("/user", z.object({ login: z.string() }))).login,

    async repository() {
      const schema = z.object({ default_branch: z.string(), permissions: z.object({ push: z.boolean() }).optional() });
      const { default_branch: defaultBranch, permissions } = await client.get(repo, schema);
      return { defaultBranch, mayPush: permissions?.push ?? true };
    },

    // A write with an empty body is refused as invalid only if the token has the right to it.
    trials: (branch) => [
      ["read issues", () => client.get(`${repo}/issues?${pages}`, z.unknown())],
      ["write issues", () => client.send("POST", `${repo}/issues`, {}, z.unknown()).catch(unless(422))],
      ["read pull requests", () => client.get(`${repo}/pulls?${pages}`, z.unknown())],
      ["write pull requests", () => client.send("POST", `${repo}/pulls`, {}, z.unknown()).catch(unless(422))],
      ["read commit statuses", () => client.get(`${repo}/commits/${encodeURIComponent(branch)}/status`, z.unknown())],
    ],

    mayListJobs: async () =>
      (await client.get(`${repo}/actions/runs?${pages}`, z.unknown()).catch(unless(403, 404))) !== undefined,

    async ensureLabel(name) {
      const labels = await client.list(`${repo}/labels?${pages}`, listOfAll(z.object({ name: z.string() })));
      if (labels.some((label) => nameKey(label.name) === nameKey(name))) return;
      await client.send(
        "POST",
        `${repo}/labels`,
        { name, color: "5b5bd6", description: "For the team of agents" },
        z.unknown(),
      );
    },

    // Gitea lists every open issue if there is no such label, and GitHub lists pull requests too.
    labelledIssues: async (label) =>
      (
        await client.list(`${repo}/issues?state=open&labels=${encodeURIComponent(label)}&${pages}`, listOfAll(issue))
      ).filter((found) => !found.isPull && hasLabel(found, label)),

    issue: (number) => client.get(`${repo}/issues/${number}`, issue).catch(unless(404, 410)),
    comments: (number) =>
      client.list(`${repo}/issues/${number}/comments?${pages}`, listOfAll(written.transform(asComment))),
    addComment: async (number, body) =>
      (await client.send("POST", `${repo}/issues/${number}/comments`, { body }, written)).id,
    editComment: async (id, body) =>
      (await client.send("PATCH", `${repo}/issues/comments/${id}`, { body }, written).catch(unless(404))) !== undefined,

    openPull: (request) => client.send("POST", `${repo}/pulls`, request, pull),
    pull: (number) => client.get(`${repo}/pulls/${number}`, pull),

    async failedLogs(commit) {
      const logs: Record<string, string> = {};
      const runs = await client
        .list(`${repo}/actions/runs?head_sha=${commit}&${pages}`, workflowRuns)
        .catch(unless(403, 404));
      for (const run of runs?.filter(({ head_sha }) => head_sha === commit) ?? []) {
        for (const { id, name, conclusion } of await client.list(
          `${repo}/actions/runs/${run.id}/jobs?${pages}`,
          jobs,
        )) {
          if (checkState(conclusion) !== "failure" || Object.keys(logs).length >= MOST_LOGS) continue;
          logs[name] =
            (await client.tail(`${repo}/actions/jobs/${id}/logs`).catch(unless(403, 404, 410))) ??
            "The forge has no log for it.";
        }
      }
      return logs;
    },
  }) satisfies Partial<Forge>;
