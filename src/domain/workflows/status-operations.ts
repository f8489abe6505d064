import { z } from "zod";
import { clip } from "../../core/text.ts";
import { topicStatuses } from "../../core/vocabulary.ts";
import { blocksOf } from "../approvals/blocks.ts";
import { pendingApprovals } from "../approvals/inbox.ts";
import { contractView, currentContracts, viewContract } from "../contracts/contracts.ts";
import type { TeamContext } from "../kernel/context.ts";
import { everyone, teamOperation } from "../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { countPendingEntries } from "../knowledge/decisions/entries.ts";
import { messageView, viewMessages } from "../messaging/message-view.ts";
import type { Topic } from "../messaging/topics.ts";
import { openPullRequests, pullRequestView } from "../tasks/graphs/pull-request-view.ts";
import { memberStatuses, memberStatusView, withWarnings } from "../turns/member-status.ts";
import { graphsToReview, stoppagesOf, stoppageView, whyTopicIsShut } from "./stoppages.ts";

const SHOWN = { topics: 100, contracts: 20, messages: 10, characters: 300 };

const topicView = z.object({
  name: z.string(),
  status: z.enum(topicStatuses),
  exchanges: z.number(),
  budget: z.number(),
  detail: z.string().nullable().describe("Why it is shut, and how to reopen it."),
});

const topicsOf = ({ tx, team }: TeamContext) => tx.selectFrom("topics").selectAll().where("team_id", "=", team.id);

const viewTopic = ({ team }: TeamContext, topic: Topic) => ({
  name: topic.name,
  status: topic.status,
  exchanges: topic.exchanges,
  budget: team.topic_budget,
  detail: whyTopicIsShut(topic),
});

export const teamStatus = teamOperation({
  name: "team_status",
  description: "Who is doing or waiting on what, with the latest topics, contracts and messages.",
  allow: everyone,
  reach: "turn",
  effect: "reads",
  input: z.object({}),
  output: z.object({
    id: z.string(),
    name: z.string(),
    archived: z.boolean(),
    paused: z.boolean(),
    pendingApprovals: z.number(),
    pendingProposals: z.number(),
    members: z.array(
      memberStatusView.extend({
        warning: z.string().nullable().describe("Why it cannot do all that its permission says."),
      }),
    ),
    stopped: z
      .array(stoppageView)
      .describe("All that waits for the operator to start it again. Members are not shown it."),
    readyForReview: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .describe("Completed graphs that have not landed."),
    pullRequests: z
      .array(pullRequestView.extend({ graphId: z.string(), graph: z.string() }))
      .describe("The open ones."),
    topics: z.array(topicView),
    contracts: z.array(contractView),
    recent: z.array(messageView).describe("With long texts cut short. team_feed has them whole."),
  }),
  async run(context) {
    const { tx, team, actor } = context;
    const topics = await topicsOf(context).orderBy("last_seq", "desc").limit(SHOWN.topics).execute();
    const contracts = [];
    for (const contract of await currentContracts(context).orderBy("c.id", "desc").limit(SHOWN.contracts).execute()) {
      contracts.push(await viewContract(context, contract));
    }
    const log = tx.selectFrom("messages").selectAll().where("team_id", "=", team.id);
    const recent = await viewMessages(context, actor, await log.orderBy("seq", "desc").limit(SHOWN.messages).execute());
    const { count } = await pendingApprovals(context)
      .select((eb) => eb.fn.countAll<number>().as("count"))
      .executeTakeFirstOrThrow();
    return {
      id: team.id,
      name: team.name,
      archived: team.archived_at !== null,
      paused: (await blocksOf(context)).some(({ member, cause }) => member === null && cause === "paused"),
      pendingApprovals: count,
      pendingProposals: await countPendingEntries(context),
      members: await withWarnings(context, await memberStatuses(context)),
      stopped: actor.role === "member" ? [] : await stoppagesOf(context),
      readyForReview: (await graphsToReview(context)).map(({ id, name }) => ({ id, name })),
      pullRequests: actor.role === "member" ? [] : await openPullRequests(context),
      topics: topics.map((topic) => viewTopic(context, topic)),
      contracts,
      recent: recent.reverse().map((message) => ({ ...message, text: clip(message.text, SHOWN.characters) })),
    };
  },
});

export const topicList = teamOperation({
  name: "topic_list",
  description: "List all of a team's topics, by name.",
  allow: everyone,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(topicView),
  run: async (context, page) =>
    mapPage(await readPage(topicsOf(context), "key", page), (topic) => viewTopic(context, topic)),
});
