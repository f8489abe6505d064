import { z } from "zod";
import { isoOrNull, SECOND } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import type { ForgeKind } from "../../../core/vocabulary.ts";
import { forgeJobStages, forgeKinds } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import type { ForgeSite } from "../../../store/tables/forges.ts";
import type { Row } from "../../../store/tables.ts";
import { withdrawApproval } from "../../approvals/inbox.ts";
import { RateLimited } from "../../forges/api/client.ts";
import {
  FORGE_SUBJECT,
  forgeOf,
  forgeSettings,
  notConnected,
  openLink,
  saveForge,
  tryForge,
  withDefaults,
} from "../../forges/connection.ts";
import type { ForgeJob } from "../../forges/jobs.ts";
import {
  addJob,
  allowMoreRounds,
  graphOfJob,
  jobById,
  jobInWords,
  jobsOf,
  retryJob,
  updateJob,
} from "../../forges/jobs.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { owner, ownerAndViewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { Wait } from "../../kernel/wait.ts";
import { titleOf } from "../../tasks/goals/goals.ts";
import { graph_id, teamOfGraph } from "../../tasks/graphs/graph-control.ts";
import { machineOf, repositoryOf } from "../../tasks/graphs/graph-repository.ts";
import { graphView, viewGraph } from "../../tasks/graphs/graph-view.ts";
import type { Graph } from "../../tasks/graphs/graphs.ts";
import { checkStatus, graphNamed, hasWorkToLand } from "../../tasks/graphs/graphs.ts";
import { forgeJobOf, pullRequestView, viewPullRequest } from "../../tasks/graphs/pull-request-view.ts";
import { resumeJob } from "./endings.ts";

const forgeView = z.object({
  kind: z.enum(forgeKinds).nullable().describe("Null, like the next three, until the settings have been tried."),
  url: z.string().nullable(),
  repository: z.string().nullable(),
  login: z.string().nullable().describe("The account that the token belongs to."),
  tokenEnv: z.string().nullable(),
  label: z.string(),
  merge: z.enum(["never", "approved"]),
  poll: z.number().describe("In seconds."),
  maxRunning: z.number(),
  maxRounds: z.number(),
  ignore: z.array(z.string()),
  problem: z.string().nullable(),
  warnings: z.array(z.string()),
  polledAt: z.string().nullable(),
  work: z
    .array(
      z.object({
        id: z.string(),
        issue: z.number().nullable(),
        title: z.string(),
        stage: z.enum(forgeJobStages),
        graphId: z.string().nullable(),
        detail: z.string().nullable(),
        pullRequest: pullRequestView.nullable(),
      }),
    )
    .describe("The latest issues and pull requests, newest first."),
});

const NO_LOGS: Record<ForgeKind, string> = {
  github: "The token lacks the right to read Actions, so red CI comes back without its log.",
  gitea:
    "Gitea lists CI's jobs only to a repository's owner. In a private repository, red CI comes back without its log.",
};

/** What keeps the team from its forge, if anything does. */
const troubleOf = ({ problem, quiet_until }: Row<"forges">, now: number) =>
  quiet_until && quiet_until > now ? new RateLimited(quiet_until).message : problem;

async function viewForge(context: TeamContext, row: Row<"forges">): Promise<z.output<typeof forgeView>> {
  const settings = unpack(row.settings);
  const {
    kind = null,
    url = null,
    repository = null,
    login = null,
    mayListJobs = true,
  } = row.site ? unpack(row.site) : {};
  const rules = withDefaults(settings);
  const work = [];
  for (const job of await jobsOf(context).orderBy("id", "desc").limit(50).execute()) {
    const graph = await graphOfJob(context, job);
    const pullRequest = viewPullRequest(job);
    const { id, issue, stage, issue_text, problem, note } = job;
    const title = graph?.name ?? (issue_text ? titleOf(issue_text) : jobInWords(job, graph));
    work.push({
      id,
      issue,
      title,
      stage,
      graphId: graph?.id ?? null,
      detail: pullRequest?.summary ?? problem ?? note,
      pullRequest,
    });
  }
  return {
    ...{ kind, url, repository, login, tokenEnv: settings.token_env ?? null },
    warnings: mayListJobs ? [] : [NO_LOGS[kind ?? "github"]],
    ...{ ...rules, poll: rules.poll / SECOND },
    ...{ problem: troubleOf(row, context.now), polledAt: isoOrNull(row.polled_at), work },
  };
}

async function connectedForge(context: TeamContext): Promise<Row<"forges">> {
  const row = await forgeOf(context);
  if (!row) throw notConnected(context);
  return row;
}

export const forgeConnect = stepwiseOperation({
  name: "forge_connect",
  description:
    "Connect a team to its repository on GitHub or Gitea, or change the connection. It tries each call that it will need, and adds the label.",
  allow: owner,
  reach: "direct",
  input: forgeSettings,
  output: forgeView,
  async run(steps, input) {
    const earlier = await forgeOf(steps);
    const given = Object.entries(input).filter(([key, value]) => key !== "project_id" && value !== undefined);
    const settings = { ...(earlier && unpack(earlier.settings)), ...Object.fromEntries(given) };
    const site = await tryForge(steps, settings);
    return steps.change(async (context) => {
      await saveForge(context, settings, site);
      return viewForge(context, await connectedForge(context));
    });
  },
});

export const forgeGet = teamOperation({
  name: "forge_get",
  description: "Show a team's connection to its forge, with its issues and pull requests. Null if it has none.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({}),
  output: forgeView.nullable(),
  async run(context) {
    const row = await forgeOf(context);
    return row ? viewForge(context, row) : null;
  },
});

export const forgeDisconnect = teamOperation({
  name: "forge_disconnect",
  description:
    "Stop polling the forge. Graphs and pull requests stay as they are, and are followed again after connecting.",
  allow: owner,
  reach: "direct",
  whenArchived: true,
  input: z.object({}),
  output: z.object({}),
  async run(context) {
    await context.tx.deleteFrom("forges").where("team_id", "=", context.team.id).execute();
    await withdrawApproval(context, FORGE_SUBJECT);
    context.emit("forge.updated", {});
    return {};
  },
});

/** A graph that started from the user's own branch carries any commits of theirs that the forge lacks. */
async function unpushedWarnings(steps: StepwiseContext, graph: Graph, base: string): Promise<string[]> {
  const range = `refs/remotes/origin/${base}..${graph.base}`;
  const count = graph.base_commit
    ? 0
    : Number(await repositoryOf(machineOf(steps), graph).git.ask(["rev-list", "--count", range]));
  return count > 0
    ? [`The pull request also holds ${plural(count, "commit")} of yours that origin/${base} did not have.`]
    : [];
}

async function requestPublishing(context: TeamContext, graph: Graph, site: ForgeSite, base: string): Promise<ForgeJob> {
  const earlier = await forgeJobOf(context, graph);
  if (earlier?.pull && unpack(earlier.pull).state === "merged") return earlier;
  // Its pull request may have been reopened. If not, the poll cancels it again.
  if (earlier?.pull && graph.status === "cancelled") await resumeJob(context, earlier);
  else checkStatus(graph, "completed");
  if (graph.landed) throw new Refusal("conflict", `${graph.name} has landed already.`);
  if (!(await hasWorkToLand(context, graph)))
    throw new Refusal("conflict", `${graph.name} changed no files, so there is nothing to publish.`);
  const wanted = { stage: "active", publishes: 1, graph_id: graph.id, base: earlier?.base ?? base } as const;
  const job = earlier ? await updateJob(context, earlier, wanted) : await addJob(context, site, wanted);
  if (job.note) await allowMoreRounds(context, job);
  await retryJob(context, job);
  return job;
}

export const graphPublish = stepwiseOperation({
  name: "graph_publish",
  description:
    "Push a completed graph's branch, and open its one pull request. The host then follows that until it is merged or closed.",
  allow: owner,
  teamOf: teamOfGraph,
  input: z.object({ graph_id }),
  output: graphView.extend({ warnings: z.array(z.string()) }),
  async run(steps, input) {
    const { site } = await openLink(steps);
    const graph = await graphNamed(steps, input.graph_id);
    const base = graph.lands_on ?? graph.base_branch ?? site.defaultBranch;
    const warnings =
      graph.branch && !(await forgeJobOf(steps, graph))?.pull ? await unpushedWarnings(steps, graph, base) : [];
    const { id } = await steps.change(async (context) =>
      requestPublishing(context, await graphNamed(context, graph.id), site, base),
    );
    const { failures } = await connectedForge(steps);
    // Only the host that polls writes to the forge, which is what keeps each write to one.
    return new Wait({
      on: ({ type }) => type === "forge.updated",
      async check(context) {
        const [job, row] = [await jobById(context, id), await connectedForge(context)];
        const hasFailed = row.failures > failures || (row.quiet_until ?? 0) > context.now;
        if (job.is_requested && !hasFailed) return undefined;
        const trouble = job.is_requested ? troubleOf(row, context.now) : job.problem;
        if (trouble || !job.pull)
          throw new Refusal(
            "conflict",
            `${trouble ?? job.note ?? "The forge's branch has other commits, which are being merged in."} The host keeps trying.`,
          );
        return { ...(await viewGraph(context, await graphNamed(context, graph.id))), warnings };
      },
    });
  },
});
