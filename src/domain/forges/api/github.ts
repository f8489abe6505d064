import { z } from "zod";
import { SECOND } from "../../../core/clock.ts";
import { nameKey } from "../../../core/text.ts";
import type { ForgeAddress } from "../../../store/tables/forges.ts";
import type { Machine } from "../../../workspace/machine.ts";
import { ForgeClient, unless } from "./client.ts";
import type { Check, Forge, LineComment, Review } from "./forge.ts";
import {
  account,
  asComment,
  checkState,
  commitId,
  inPath,
  listOfAll,
  pull,
  sharedCalls,
  text,
  workflowRuns,
  written,
} from "./shared-calls.ts";

const PAGES = "per_page=100";

const REVIEW_STATES: Record<string, Review["state"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
  DISMISSED: "dismissed",
  PENDING: "draft",
};

const review = written
  .extend({ state: z.string(), commit_id: text })
  .transform(
    (it): Review => ({ ...asComment(it), state: REVIEW_STATES[it.state] ?? "commented", commit: it.commit_id }),
  );

const lineComment = written
  .extend({
    pull_request_review_id: z.number().nullable(),
    in_reply_to_id: z.number().optional(),
    path: text,
    original_line: z.number().nullish(),
    original_commit_id: text,
    side: text,
  })
  .transform(
    (it): LineComment => ({
      ...asComment(it),
      reviewId: it.pull_request_review_id,
      // The REST API does not say.
      isResolved: false,
      thread: {
        id: it.in_reply_to_id ?? it.id,
        path: it.path,
        line: it.original_line ?? 1,
        side: it.side === "LEFT" ? "old" : "new",
        commit: it.original_commit_id,
      },
    }),
  );

const event = z.object({
  id: z.number(),
  event: z.string(),
  actor: account,
  created_at: z.string(),
  label: z.object({ name: text }).nullish(),
});

const checkRuns = z
  .object({
    check_runs: listOfAll(z.object({ name: text, conclusion: text, output: z.object({ title: text, summary: text }) })),
  })
  .transform(({ check_runs }) =>
    check_runs.map(({ name, conclusion, output }) => ({
      name,
      state: checkState(conclusion),
      description: `${output.title}\n${output.summary}`.trim(),
    })),
  );

const statuses = z
  .object({ statuses: listOfAll(z.object({ context: text, state: text, description: text })) })
  .transform((page) =>
    page.statuses.map(({ context: name, state, description }) => ({ name, state: checkState(state), description })),
  );

const LAST_EDIT = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;

const lastEdit = z.object({
  data: z.object({ repository: z.object({ issue: z.object({ lastEditedAt: z.string().nullable() }) }) }),
});

/** GitHub's own hosts have the API on a host apart, and Enterprise Server has it under a path. */
export const isHostedByGitHub = (url: string) => /^github\.com$|\.ghe\.com$/.test(new URL(url).hostname);

export function github(machine: Machine, { url, repository }: ForgeAddress, token: string): Forge {
  const isHosted = isHostedByGitHub(url);
  const api = isHosted ? `https://api.${new URL(url).hostname}` : `${url}/api`;
  const client = new ForgeClient(machine, isHosted ? api : `${api}/v3`, token, isHosted ? SECOND : 0);
  const [owner, name] = repository.split("/");
  const repo = `/repos/${repository}`;
  const shared = sharedCalls(client, repo, PAGES);

  /** A fine-grained token may be refused check runs, and can still see the workflows behind them. */
  async function checkRunsOf(commit: string): Promise<Check[]> {
    const runs = await client.list(`${repo}/commits/${commit}/check-runs?${PAGES}`, checkRuns).catch(unless(403));
    if (runs) return runs;
    const workflows = await client.list(`${repo}/actions/runs?head_sha=${commit}&${PAGES}`, workflowRuns);
    return workflows.map(({ name, conclusion }) => ({ name, state: checkState(conclusion), description: "" }));
  }

  return {
    ...shared,

    async isWriter(login) {
      const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
      const found = await client.get(path, z.object({ permission: z.string() })).catch(unless(404));
      return found?.permission === "admin" || found?.permission === "write";
    },

    branchHead: async (branch) =>
      (
        await client
          .get(`${repo}/git/ref/heads/${inPath(branch)}`, z.object({ object: z.object({ sha: commitId }) }))
          .catch(unless(404))
      )?.object.sha,

    async labelling({ number }, label) {
      const events = await client.list(`${repo}/issues/${number}/events?${PAGES}`, listOfAll(event));
      const index = events.findLastIndex(
        (it) => it.event === "labeled" && nameKey(it.label?.name ?? "") === nameKey(label),
      );
      const labelled = events[index];
      if (!labelled) return undefined;
      return {
        id: String(labelled.id),
        actor: labelled.actor?.login ?? "",
        // Only GraphQL says when an issue's text was last edited.
        async wasEditedSince() {
          if (events.slice(index).some((it) => it.event === "renamed")) return true;
          const request = { query: LAST_EDIT, variables: { owner, name, number } };
          const { data } = await new ForgeClient(machine, api, token).send("POST", "/graphql", request, lastEdit);
          return Date.parse(data.repository.issue.lastEditedAt ?? "") >= Date.parse(labelled.created_at);
        },
      };
    },

    findPull: async (branch) =>
      (
        await client.list(`${repo}/pulls?state=all&head=${encodeURIComponent(`${owner}:${branch}`)}`, listOfAll(pull))
      )[0],

    reviews: async (number) => ({
      reviews: await client.list(`${repo}/pulls/${number}/reviews?${PAGES}`, listOfAll(review)),
      lineComments: await client.list(`${repo}/pulls/${number}/comments?${PAGES}`, listOfAll(lineComment)),
    }),

    async reply(number, { id }, body) {
      await client.send("POST", `${repo}/pulls/${number}/comments/${id}/replies`, { body }, z.unknown());
    },

    checks: async (commit) => [
      ...(await checkRunsOf(commit)),
      ...(await client.list(`${repo}/commits/${commit}/status?${PAGES}`, statuses)),
    ],

    async merge(number, sha) {
      const allowed = await client.get(
        repo,
        z.object({ allow_squash_merge: z.boolean().optional(), allow_merge_commit: z.boolean().optional() }),
      );
      const merge_method =
        allowed.allow_squash_merge !== false ? "squash" : allowed.allow_merge_commit ? "merge" : "rebase";
      await client.send("PUT", `${repo}/pulls/${number}/merge`, { sha, merge_method }, z.unknown());
    },
  };
}
