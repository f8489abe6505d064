import { z } from "zod";
import { SECOND } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { nameKey } from "../../../core/text.ts";
import type { ForgeAddress } from "../../../store/tables/forges.ts";
import type { Machine } from "../../../workspace/machine.ts";
import { ForgeClient, ForgeRefusal, RateLimited, unless } from "./client.ts";
import type { Forge, Issue, LineComment, Review } from "./forge.ts";
import {
  account,
  asComment,
  checkState,
  commitId,
  inPath,
  listOfAll,
  MOST_LOGS,
  pull,
  sharedCalls,
  text,
  written,
} from "./shared-calls.ts";

const PAGES = "limit=50";

const REVIEW_STATES: Record<string, Review["state"]> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changes_requested",
  PENDING: "draft",
};

const review = written.extend({
  state: z.string(),
  commit_id: text,
  dismissed: z.boolean(),
  comments_count: z.number(),
});

const lineComment = written
  .extend({
    pull_request_review_id: z.number(),
    path: text,
    position: z.number(),
    original_position: z.number(),
    resolver: account,
  })
  .transform((it) => ({
    ...asComment(it),
    reviewId: it.pull_request_review_id,
    isResolved: Boolean(it.resolver),
    place: {
      id: it.id,
      path: it.path,
      line: it.position || it.original_position,
      side: it.position ? "new" : "old",
    } as const,
  }));

const event = written.extend({ type: z.string(), created_at: z.string(), label: z.object({ name: text }).nullish() });

const statuses = z
  .object({ statuses: listOfAll(z.object({ context: text, status: text, description: text, target_url: text })) })
  .transform((page) =>
    page.statuses.map(({ context: name, status, description, target_url: link }) => ({
      name,
      state: checkState(status),
      description,
      link,
    })),
  );

const MAY_WRITE = ["write", "admin", "owner"];

const team = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() });

const editHistory = z.object({ results: listOfAll(z.object({ name: z.string() })) });

export function gitea(machine: Machine, { url, repository }: ForgeAddress, token: string): Forge {
  const client = new ForgeClient(machine, `${url}/api/v1`, token);
  const pages = new ForgeClient(machine, url, token);
  const repo = `/repos/${repository}`;
  const shared = sharedCalls(client, repo, PAGES);

  /**
   * Only an administrator may ask for somebody else's permission. Those who can be assigned are the writers, unless an
   * organisation has a team that may only read, whose members are listed too.
   */
  async function isWriter(login: string): Promise<boolean> {
    const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
    const found = await client.get(path, z.object({ permission: z.string() })).catch(unless(403, 404));
    if (found) return MAY_WRITE.includes(found.permission);
    const teams = (await client.get(`${repo}/teams`, listOfAll(team)).catch(unless(405))) ?? [];
    const isAmbiguous = teams.some(
      ({ permission, units_map }) => !MAY_WRITE.includes(units_map?.["repo.code"] ?? permission),
    );
    if (
      isAmbiguous &&
      !(await client.get(repo, z.object({ permissions: z.object({ admin: z.boolean() }) }))).permissions.admin
    )
      throw new ForgeRefusal(
        403,
        `${repository} has a team of readers, whom only its administrator can tell from its writers.`,
      );
    const assignees = isAmbiguous ? [] : await client.get(`${repo}/assignees`, listOfAll(account));
    return assignees.some((user) => nameKey(user?.login ?? "") === nameKey(login));
  }

  /** This list has no link to its next page. */
  async function checks(commit: string) {
    const found: z.output<typeof statuses> = [];
    for (let page = 1; ; page++) {
      const more = await client.get(`${repo}/commits/${commit}/status?${PAGES}&page=${page}`, statuses);
      if (more.every(({ name }) => found.some((earlier) => earlier.name === name))) return found;
      found.push(...more);
    }
  }

  /** The API has no history of edits. The web pages have one, but show it to a token only for a public repository. */
  async function wasEdited(issue: Issue, [labelled, ...later]: z.output<typeof event>[]): Promise<boolean> {
    if (later.some(({ type }) => type === "change_title")) return true;
    const history = await pages
      .get(`/${repository}/issues/${issue.number}/content-history/list?comment_id=0`, editHistory)
      .catch((error) =>
        error instanceof RateLimited || !(error instanceof Refusal) ? Promise.reject(error) : undefined,
      );
    const timeOf = (time = "") => Date.parse(time);
    if (history)
      return history.results.some(
        ({ name }) => timeOf(/datetime="([^"]+)"/.exec(name)?.[1]) >= timeOf(labelled?.created_at),
      );
    // An edit moves the issue's time with no event. Any later event would hide that, which matters unless a writer wrote it.
    const explained = later.length > 0 && (await isWriter(issue.author)) ? later.at(-1) : labelled;
    return timeOf(issue.updatedAt) > timeOf(explained?.created_at) + SECOND;
  }

  return {
    ...shared,
    isWriter,

    branchHead: async (branch) =>
      (
        await client
          .get(`${repo}/branches/${inPath(branch)}`, z.object({ commit: z.object({ id: commitId }) }))
          .catch(unless(404))
      )?.commit.id,

    async labelling(issue, label) {
      // With no page asked for, the timeline comes whole.
      const events = await client.list(`${repo}/issues/${issue.number}/timeline`, listOfAll(event));
      const index = events.findLastIndex(
        (it) => it.type === "label" && it.body === "1" && nameKey(it.label?.name ?? "") === nameKey(label),
      );
      const labelled = events[index];
      return (
        labelled && {
          id: String(labelled.id),
          actor: labelled.user?.login ?? "",
          wasEditedSince: () => wasEdited(issue, events.slice(index)),
        }
      );
    },

    findPull: (branch, base) =>
      client.get(`${repo}/pulls/${encodeURIComponent(base)}/${inPath(branch)}`, pull).catch(unless(404)),

    async reviews(number) {
      const found: { reviews: Review[]; lineComments: LineComment[] } = { reviews: [], lineComments: [] };
      const all = await client.list(`${repo}/pulls/${number}/reviews?${PAGES}`, listOfAll(review));
      for (const each of all) {
        const { id, commit_id: commit } = each;
        const state = REVIEW_STATES[each.state] ?? "commented";
        // A reviewer's later verdict marks the earlier one as dismissed, though what it asked for still stands.
        const isSuperseded = all.some(
          (later) => later.id > id && later.user?.id === each.user?.id && /APPROVED|CHANGES/.test(later.state),
        );
        found.reviews.push({
          ...asComment(each),
          commit,
          state: each.dismissed && !isSuperseded ? "dismissed" : state,
        });
        if (each.comments_count === 0 || state === "draft") continue;
        for (const { place, ...comment } of await client.get(
          `${repo}/pulls/${number}/reviews/${id}/comments`,
          listOfAll(lineComment),
        ))
          found.lineComments.push({ ...comment, thread: { ...place, commit } });
      }
      return found;
    },

    // There is no call for a reply. A comment on the same line joins the thread.
    async reply(number, { path, line, side, commit }, body) {
      const comments = [{ path, body, [`${side}_position`]: line }];
      await client.send(
        "POST",
        `${repo}/pulls/${number}/reviews`,
        { event: "COMMENT", commit_id: commit || undefined, comments },
        z.unknown(),
      );
    },

    checks,

    // Only a repository's owner may list its jobs. In a public one, anybody can have a job's log from its web page.
    async failedLogs(commit) {
      const logs = await shared.failedLogs(commit);
      const failed =
        Object.keys(logs).length > 0 ? [] : (await checks(commit)).filter(({ state }) => state === "failure");
      for (const { name, link } of failed.slice(0, MOST_LOGS)) {
        const [job] = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(link) ?? [];
        const log = job && (await pages.tail(`/${repository}${job}/logs`).catch(unless(401, 403, 404)));
        if (log && !log.trimEnd().endsWith("</html>")) logs[name] = log;
      }
      return logs;
    },

    async merge(number, head_commit_id) {
      const allowed = await client.get(
        repo,
        z.object({ allow_squash_merge: z.boolean(), default_merge_style: z.string() }),
      );
      const Do = allowed.allow_squash_merge ? "squash" : allowed.default_merge_style;
      await client.send("POST", `${repo}/pulls/${number}/merge`, { Do, head_commit_id }, z.unknown());
    },
  };
}
