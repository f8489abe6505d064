import type { Verdict } from "../../../core/vocabulary.ts";
import { type BlockCause, DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import { unpack } from "../../../store/columns.ts";
import type { ApprovalDetail } from "../../../store/tables/approvals.ts";
import { blockSubject, clearBlocks } from "../../approvals/blocks.ts";
import type { Approval } from "../../approvals/inbox.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { settleHeldEntry } from "../../knowledge/decisions/submissions.ts";
import { settleHeldMemory } from "../../knowledge/memory/changes.ts";
import { settleAsk } from "../../messaging/asks.ts";
import { postAsOperator } from "../../messaging/operator-post.ts";
import { extendBudget } from "../../spend/budgets.ts";
import { nodeById } from "../../tasks/graphs/graphs.ts";
import { deliverVerdict } from "../../turns/action-gate.ts";
import { resolveNode } from "../graphs/interventions.ts";
import { discardHeld, releaseHeld } from "./held-messages.ts";

/** What the operator has said. The item is already closed. */
export interface OperatorResponse {
  context: TeamContext;
  approval: Approval;
  /** A comment on a verdict, or the answer. */
  text: string | undefined;
  always: boolean;
}

interface Choice {
  /** What its button says. The API accepts a verdict that has no label, but clients show no button for it. */
  label: string | undefined;
  run(response: OperatorResponse): Promise<unknown>;
}

/** What the operator can do about one item. */
export interface Handler extends Record<Verdict, Choice> {
  /** Only for an item that takes an answer in the operator's own words. */
  answer?: Choice["run"];
  /** The member's conversation may be what is wrong. */
  offersReset?: boolean;
}

const choice = (label: string | undefined, run: Choice["run"] = async () => {}): Choice => ({ label, run });

const unblock = ({ context, approval }: OperatorResponse) =>
  clearBlocks(context, (block) => blockSubject(block) === approval.subject);

/** The operator's words go to whoever is stuck, as a decision, and what was blocked goes on. */
async function postDecision(response: OperatorResponse, text = "", replyTo?: string): Promise<void> {
  const { context, approval } = response;
  await unblock(response);
  const address = { to: approval.member, wakes: null, topic: approval.topic ?? DEFAULT_TOPIC, replyTo };
  await settleAsk(context, await postAsOperator(context, { ...address, kind: "decision", text }));
}

/** For members who are stuck. Rejecting it clears the inbox, and leaves them as they are. */
const stuck = (replyTo?: string): Handler => ({
  approve: choice("Go ahead", (it) => postDecision(it, it.text || "Carry on, using your own judgement.", replyTo)),
  reject: choice("Reject"),
  answer: (it) => postDecision(it, it.text, replyTo),
});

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
    approve: choice("Approve", ({ context, approval, always }) =>
      deliverVerdict(context, approval, always ? "always" : "one"),
    ),
    reject: choice("Reject", ({ context, approval }) => deliverVerdict(context, approval, null)),
  }),

  held: ({ messageId }) => ({
    approve: choice("Release", ({ context }) => releaseHeld(context, messageId)),
    reject: choice("Discard", ({ context, text }) => discardHeld(context, messageId, text)),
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
      approve: choice("Go ahead", say("Approved.")),
      reject: choice("Reject", say("Rejected.")),
    };
  },

  ask: ({ messageId }) => stuck(messageId),

  topic: () => stuck(),

  stall: ({ reminder }) => ({
    ...stuck(),
    approve: choice("Try again", (it) => postDecision(it, it.text || reminder)),
    reject: choice("Dismiss"),
  }),

  node({ taskId }, { kind }) {
    const retry = async ({ context, text: comment }: OperatorResponse) =>
      resolveNode(context, await nodeById(context, taskId), "retry", { comment });
    return {
      approve: choice("Retry", retry),
      reject: choice(kind === "stalled" ? "Fail" : "Dismiss", async ({ context, text: comment }) => {
        const node = await nodeById(context, taskId);
        if (node.status !== "failed") await resolveNode(context, node, "fail", { comment });
      }),
      async answer(response) {
        const { context, approval, text = "" } = response;
        await postAsOperator(context, {
          to: null,
          wakes: [],
          kind: "decision",
          topic: approval.topic ?? DEFAULT_TOPIC,
          text,
        });
        await retry(response);
      },
    };
  },

  warning: () => notice,

  stop: ({ cause }) => blocks[cause],
};

export function handlerOf(approval: Approval): Handler {
  const detail = unpack(approval.detail);
  // TypeScript cannot see that the entry and the detail are about the same thing.
  return handlers[detail.about](detail as never, approval);
}
