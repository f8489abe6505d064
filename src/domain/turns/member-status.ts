import { z } from "zod";
import { type Actor, OPERATOR } from "../../core/actor.ts";
import { iso } from "../../core/clock.ts";
import { backend } from "../../core/fields.ts";
import { clip, listOf, quote, typed } from "../../core/text.ts";
import { memberStates } from "../../core/vocabulary.ts";
import { blockInWords, blocksFor, blocksOf } from "../approvals/blocks.ts";
import { pendingApprovals } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { openAsks } from "../messaging/asks.ts";
import { membersWithMail } from "../messaging/mail.ts";
import { whyAutoAsks } from "../teams/auto-permission.ts";
import { activeMembers, lacksModel, type Member } from "../teams/members.ts";
import { runningTurns } from "./turns.ts";

export const memberStatusView = z.object({
  name: z.string(),
  roleTitle: z.string(),
  isSystem: z.boolean(),
  backend,
  state: z.enum(memberStates),
  waitingOn: z.string().nullable().describe('A teammate\'s or a peer\'s name, "operator", or "model".'),
  detail: z.string().nullable().describe("What it is doing, or why it is not."),
  hasMail: z.boolean(),
});

type MemberStatus = z.output<typeof memberStatusView>;
type Activity = Pick<MemberStatus, "state"> & Partial<Pick<MemberStatus, "waitingOn" | "detail">>;

export const noModel = ({ team }: TeamContext) =>
  `No model is set, so mail waits. Start the host with TROUPE_MODEL=PROVIDER/ID and the provider's key, or run: troupe team set ${typed(team.name)} --model PROVIDER/ID.`;

/** What each member's latest turn has warned of. */
function turnWarnings({ tx, team }: TeamContext) {
  const latest = tx
    .selectFrom("members")
    .where("members.team_id", "=", team.id)
    .select((eb) =>
      eb
        .selectFrom("turns")
        .select("turns.id")
        .where("turns.team_id", "=", team.id)
        .whereRef("turns.member", "=", "members.name")
        .orderBy("turns.id", "desc")
        .limit(1)
        .as("id"),
    );
  return tx
    .selectFrom("steps")
    .innerJoin("turns", "turns.id", "steps.turn_id")
    .select(["turns.member", "steps.text"])
    .where("steps.turn_id", "in", latest)
    .where("steps.kind", "=", "note")
    .where("steps.status", "=", "failed")
    .orderBy("steps.id")
    .execute();
}

/** It may start a process to look for the sandbox, so it is not for use in a transaction. */
export async function withWarnings(context: TeamContext & { actor: Actor }, statuses: MemberStatus[]) {
  // Members cannot read each other's journals, from which these come.
  const ofTurns = context.actor.role !== "member" ? await turnWarnings(context) : [];
  const warnings = new Map<string, string>();
  for (const member of await activeMembers(context)) {
    const own = ofTurns.filter((it) => it.member === member.name).map(({ text }) => text);
    warnings.set(member.name, [await whyAutoAsks(member, context.settings.env), ...own].filter(Boolean).join(" "));
  }
  return statuses.map((status) => ({ ...status, warning: warnings.get(status.name) || null }));
}

export async function memberStatuses(context: TeamContext): Promise<MemberStatus[]> {
  const blocks = await blocksOf(context);
  const asks = await openAsks(context);
  const turns = await runningTurns(context);
  const hasMail = await membersWithMail(context);
  const actions = await pendingApprovals(context)
    .select(["id", "member", "turn_id", "summary"])
    .where("kind", "=", "action")
    .execute();
  const calls = await context.tx
    .selectFrom("turns")
    .innerJoin("steps", "steps.turn_id", "turns.id")
    .select(["turns.member", "steps.tool"])
    .where("turns.team_id", "=", context.team.id)
    .where("turns.ended_at", "is", null)
    .where("steps.status", "=", "started")
    .execute();

  function activityOf(member: Member): Activity {
    const { name } = member;
    const own = blocksFor(blocks, name);
    const pause = own.find((block) => block.cause === "paused");
    const turn = turns.find((running) => running.member === name);
    if (pause)
      return {
        state: "paused",
        detail: `${turn ? "Its current step is finishing. " : ""}${blockInWords(context, pause)}`,
      };

    const targets = asks.filter((ask) => ask.waiting && ask.asker === name).map((ask) => ask.target);
    if (targets[0])
      return { state: "waiting", waitingOn: targets[0], detail: `Waiting for an answer from ${listOf(targets)}.` };

    const action = actions.find((item) => item.member === name && (!turn || item.turn_id === turn.id));
    const approval =
      action &&
      ({ state: "waiting", waitingOn: OPERATOR, detail: `${clip(action.summary, 160)} (${action.id})` } as const);
    if (turn) {
      const tool = calls.find((call) => call.member === name)?.tool;
      return (
        approval ?? { state: "working", detail: `${tool ? `Calling ${tool}` : "Thinking"}, on ${quote(turn.topic)}.` }
      );
    }

    const block = own.find((candidate) => candidate.cause !== "retry") ?? own[0];
    if (block?.cause === "retry") {
      return {
        state: "waiting",
        waitingOn: member.peer ?? "model",
        detail: `${block.reason} It tries again at ${iso(block.until ?? context.now)}.`,
      };
    }
    if (block) return { state: "parked", waitingOn: OPERATOR, detail: blockInWords(context, block) };
    if (lacksModel(member)) {
      return hasMail.has(name)
        ? { state: "waiting", waitingOn: "model", detail: noModel(context) }
        : { state: "idle", detail: noModel(context) };
    }
    return approval ?? { state: "idle", detail: hasMail.has(name) ? "It has mail to read." : null };
  }

  return (await activeMembers(context)).map((member) => ({
    name: member.name,
    roleTitle: member.role_title,
    isSystem: member.is_system === 1,
    backend: member.backend,
    waitingOn: null,
    detail: null,
    ...activityOf(member),
    hasMail: hasMail.has(member.name),
  }));
}
