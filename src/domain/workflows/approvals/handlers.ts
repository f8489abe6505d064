import { COORDINATOR } from "../../../core/actor.ts";
import type { Verdict } from "../../../core/vocabulary.ts";
import { type BlockCause, DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import type { ApprovalDetail } from "../../../store/tables/approvals.ts";
import { blockSubject, clearBlocks } from "../../approvals/blocks.ts";
import type { Approval } from "../../approvals/inbox.ts";
import { retryForge } from "../../forges/connection.ts";
import { allowMoreRounds, jobById, retryJob } from "../../forges/jobs.ts";
import type { TeamContext } from "../../kernel/context.ts";
import type { StepwiseContext } from "../../kernel/operation.ts";
import { settleHeldEntry } from "../../knowledge/decisions/submissions.ts";
import { settleHeldMemory } from "../../knowledge/memory/changes.ts";
import { cancelAsks, settleAsk } from "../../messaging/asks.ts";
import { notify } from "../../messaging/message-log.ts";
import { postAsOperator, remarkAsOperator } from "../../messaging/operator-post.ts";
import { extendBudget } from "../../spend/budgets.ts";
import { settleGoal } from "../../tasks/goals/goals.ts";
import { prepareStart } from "../../tasks/graphs/drafts.ts";
import { graphNamed, nodeById } from "../../tasks/graphs/graphs.ts";
import { prepareChanges } from "../../tasks/review/change-requests.ts";
import { land } from "../../tasks/review/land-to-branch.ts";
import { deliverVerdict } from "../../turns/action-gate.ts";
import { resolveNode } from "../graphs/interventions.ts";
import { markAsJustNudged } from "../reminders.ts";
import { discardHeld, releaseHeld } from "./held-messages.ts";

/** What the operator has said. The item is already closed. */
export interface OperatorResponse {
  context: TeamContext;
  approval: Approval;
  /** A comment on a verdict, or the answer. */
  text: string | undefined;
  always: boolean;
}

type Run = (response: OperatorResponse) => Promise<unknown>;

interface Choice {
  /** What its button says. The API accepts a verdict that has no label, but clients show no button for it. */
  label: string | undefined;
  /** What it says instead once the operator has typed a comment, if that changes what it does. */
  labelWithComment?: string;
  /** Does any slow work, outside a transaction, and returns the change that carries the verdict out. */
  prepare(steps: StepwiseContext, comment: string | undefined): Promise<Run>;
}

/** What the operator can do about one item. */
export interface Handler extends Record<Verdict, Choice> {
  /** Only for an item that takes an answer in the operator's own words. */
  answer?: Run;
  /** The member's conversation may be what is wrong. */
  offersReset?: boolean;
}

/** A choice whose `run` passes the operator's comment on by itself. */
const deliveringChoice = (label: string | undefined, run: Run): Choice => ({ label, prepare: async () => run });

/** A comment goes to the item's member. With no member it is read with the team's next turns, and wakes nobody. */
async function postComment({ context, approval, text }: OperatorResponse, to = approval.member): Promise<void> {
  const topic = approval.topic ?? DEFAULT_TOPIC;
  if (text) await remarkAsOperator(context, { to, wakes: to ? null : [], kind: "decision", topic, text });
}

const choice = (label: string | undefined, run?: Run): Choice =>
  deliveringChoice(label, async (response) => {
    await run?.(response);
    await postComment(response);
  });

const unblock = ({ context, approval }: OperatorResponse) =>
  clearBlocks(context, (block) => blockSubject(block) === approval.subject);

/** The operator's words go to whoever is stuck, as a decision, and what was blocked goes on. */
async function postDecision(response: OperatorResponse, text = "", replyTo?: string): Promise<void> {
  const { context, approval } = response;
  await unblock(response);
  const address = { to: approval.member, wakes: null, topic: approval.topic ?? DEFAULT_TOPIC, replyTo };
  await settleAsk(context, await postAsOperator(context, { ...address, kind: "decision", text }));
}

/** For members who are stuck. Any words let them go on. A rejection with none leaves them as they are. */
const stuck = (replyTo?: string): Handler => ({
  approve: deliveringChoice("Go ahead", (it) =>
    postDecision(it, it.text || "Carry on, using your own judgement.", replyTo),
  ),
  reject: deliveringChoice("Reject", async (it) => it.text && postDecision(it, it.text, replyTo)),
  answer: (it) => postDecision(it, it.text, replyTo),
});

/** The operator's words count as the reminder, so the item comes back if the member leaves its business open once more. */
async function remindAgain(response: OperatorResponse, text?: string): Promise<void> {
  await markAsJustNudged(response.context, response.approval);
  await postDecision(response, text);
}

const failed: Handler = {
  approve: choice("Try again", unblock),
  reject: choice("Dismiss"),
  answer: (it) => postDecision(it, it.text),
  offersReset: true,
};

const notice: Handler = { approve: choice(undefined), reject: choice("Dismiss") };

const blocks: Record<BlockCause, Handler> = {
  failure: failed,
  setup: failed,
  breaker: stuck(),
  budget: {
    approve: choice("Allow as much again", (it) =>
      extendBudget(it.context, it.approval.member).then(() => unblock(it)),
    ),
    reject: choice("Leave parked"),
  },
  // These two never come to the inbox.
  paused: notice,
  retry: notice,
};

type Handlers = {
  [About in ApprovalDetail["about"]]: (
    detail: Extract<ApprovalDetail, { about: About }>,
    approval: Approval,
  ) => Handler;
};

/** One entry for each thing that can be parked. */
const handlers: Handlers = {
  action: () => ({
    approve: deliveringChoice("Approve", ({ context, approval, always }) =>
      deliverVerdict(context, approval, always ? "always" : "one"),
    ),
    reject: deliveringChoice("Reject", ({ context, approval }) => deliverVerdict(context, approval, null)),
  }),

  held: ({ messageId }) => ({
    approve: choice("Release", ({ context }) => releaseHeld(context, messageId)),
    reject: deliveringChoice("Discard", ({ context, text }) => discardHeld(context, messageId, text)),
  }),

  record({ kind, id }) {
    const settle = kind === "memory" ? settleHeldMemory : settleHeldEntry;
    return {
      approve: choice("Release", ({ context }) => settle(context, id, true)),
      reject: choice("Discard", ({ context }) => settle(context, id, false)),
    };
  },

  question({ messageId }) {
    const say = (verdict: string) => (it: OperatorResponse) =>
      postDecision(it, [verdict, it.text].filter(Boolean).join(" "), messageId);
    return {
      ...stuck(messageId),
      approve: deliveringChoice("Go ahead", say("Approved.")),
      reject: deliveringChoice("Reject", say("Rejected.")),
    };
  },

  ask: ({ messageId }) => ({
    ...stuck(messageId),
    // The asker was told that an answer would wake it, so it must hear that none is coming.
    reject: deliveringChoice("Reject", (it) =>
      it.text
        ? postDecision(it, it.text, messageId)
        : cancelAsks(it.context, ({ id }) => id === messageId, "the operator will not answer it"),
    ),
  }),

  topic: () => stuck(),

  review: ({ graphId }) => ({
    approve: {
      label: "Land",
      prepare: (steps) =>
        land(steps, graphId, {}, async (noteLanding, warnings) => async (it: OperatorResponse) => {
          const { name: topic } = await noteLanding(it.context);
          for (const text of warnings) await notify(it.context, { topic, text });
          await postComment(it);
        }),
    },
    reject: {
      label: "Dismiss",
      labelWithComment: "Request changes",
      async prepare(steps, comment) {
        if (!comment) return async () => {};
        const reopen = await prepareChanges(steps, await graphNamed(steps, graphId), { comment });
        return ({ context }) => reopen(context);
      },
    },
  }),

  stall: ({ reminder, goalId }) => ({
    approve: deliveringChoice("Try again", (it) => remindAgain(it, it.text || reminder)),
    answer: (it) => remindAgain(it, it.text),
    reject: goalId
      ? choice("Drop the goal", ({ context }) => settleGoal(context, goalId, "dropped"))
      : choice("Dismiss"),
  }),

  node({ taskId }, { kind }) {
    const retry = async ({ context, text: comment }: OperatorResponse) =>
      resolveNode(context, await nodeById(context, taskId), "retry", { comment });
    return {
      approve: deliveringChoice("Retry", retry),
      reject: choice(kind === "stalled" ? "Fail" : "Dismiss", async ({ context, text: comment }) => {
        const node = await nodeById(context, taskId);
        if (node.status !== "failed") await resolveNode(context, node, "fail", { comment });
      }),
      answer: (response) => postComment(response).then(() => retry(response)),
    };
  },

  draft: ({ graphId }) => ({
    approve: {
      label: "Start",
      async prepare(steps) {
        const start = await prepareStart(steps, await graphNamed(steps, graphId));
        return (it) => postComment(it).then(() => start(it.context));
      },
    },
    reject: deliveringChoice("Keep as a draft", (it) => postComment(it, COORDINATOR)),
  }),

  warning: () => notice,

  pull: () => notice,

  forge: ({ jobId }) => ({
    approve: choice("Try again", async ({ context }) =>
      jobId ? retryJob(context, { id: jobId }) : retryForge(context),
    ),
    reject: choice("Dismiss"),
  }),

  rounds({ jobId }) {
    const allow = async ({ context }: OperatorResponse) => allowMoreRounds(context, await jobById(context, jobId));
    return { approve: choice("Allow as many again", allow), reject: choice("Leave it") };
  },

  stop: ({ cause }) => blocks[cause],
};

export function handlerOf(approval: Approval): Handler {
  const detail = unpack(approval.detail);
  // TypeScript cannot see that the entry and the detail are about the same thing.
  return handlers[detail.about](detail as never, approval);
}
