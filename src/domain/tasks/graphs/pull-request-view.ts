import { z } from "zod";
import type { CiState } from "../../../core/vocabulary.ts";
import { checkStates, ciStates, pullStates, reviewVerdicts } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import type { Row } from "../../../store/tables.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { Graph } from "./graphs.ts";

export const pullRequestView = z.object({
  number: z.number(),
  url: z.string(),
  state: z.enum(pullStates),
  head: z.string(),
  ci: z.enum(ciStates).describe("Of the head. With no checks it is `none`, which is not green."),
  checks: z.array(z.object({ name: z.string(), state: z.enum(checkStates) })),
  reviews: z.array(
    z.object({
      author: z.string(),
      verdict: z.enum(reviewVerdicts),
      isCurrent: z.boolean().describe("It was given on the head."),
    }),
  ),
  rounds: z.number(),
  summary: z.string().describe("All of that in words, with why it is held up, if it is."),
});

/** The forge's job for a graph. Until the next poll, a job may know only the goal. */
export const forgeJobOf = ({ tx, team }: TeamContext, { id, goal_id }: Graph) =>
  tx
    .selectFrom("forge_jobs")
    .selectAll()
    .where("team_id", "=", team.id)
    .where((eb) =>
      eb("graph_id", "=", id).or(
        eb("graph_id", "is", null)
          .and("goal_id", "=", goal_id ?? "")
          .and("stage", "=", "active"),
      ),
    )
    .orderBy("id", "desc")
    .executeTakeFirst();

const CI: Record<CiState, string> = {
  none: "It has no CI results.",
  pending: "CI is running.",
  success: "CI is green.",
  failure: "CI is red.",
};

export function viewPullRequest({
  pull,
  rounds,
  note,
  problem,
}: Row<"forge_jobs">): z.output<typeof pullRequestView> | null {
  if (!pull) return null;
  const seen = unpack(pull);
  const verdicts = seen.reviews.map(
    ({ author, verdict, isCurrent }) =>
      `${author} ${verdict === "approved" ? "approved" : "asked for changes to"} ${isCurrent ? "it" : "an earlier commit"}.`,
  );
  const facts =
    seen.state === "open" ? [CI[seen.ci], ...(verdicts.length > 0 ? verdicts : ["Nobody has reviewed it."])] : [];
  return {
    ...seen,
    rounds,
    summary: [`Pull request #${seen.number} is ${seen.state}.`, ...facts, problem ?? note].filter(Boolean).join(" "),
  };
}

export async function pullRequestOf(context: TeamContext, graph: Graph) {
  const job = graph.branch ? await forgeJobOf(context, graph) : undefined;
  return job ? viewPullRequest(job) : null;
}

/** The team's open pull requests, newest first. */
export async function openPullRequests({ tx, team }: TeamContext) {
  const jobs = await tx
    .selectFrom("forge_jobs as j")
    .innerJoin("graphs as g", "g.id", "j.graph_id")
    .selectAll("j")
    .select(["g.id as graphId", "g.name as graph"])
    .where("j.team_id", "=", team.id)
    .where("j.stage", "in", ["active", "stopped"])
    .orderBy("j.id", "desc")
    .limit(100)
    .execute();
  return jobs.flatMap(({ graphId, graph, ...job }) => {
    const view = viewPullRequest(job);
    return view ? { graphId, graph, ...view } : [];
  });
}
