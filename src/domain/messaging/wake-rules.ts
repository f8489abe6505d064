import { isMemberName, OPERATOR } from "../../core/actor.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";

/** Counts as an empty closing text, for a model or CLI that cannot bring itself to say nothing. */

/** The closing text at this place in a chain wakes nobody. It is what ends "thanks", "you're welcome". */
const QUIET_LINK = 3;

export interface Address {
  from: string;
  to: string | null;
  /** Whom it wakes. Null means everybody that it reaches; empty is quiet mail. */
  wakes: readonly string[] | null;
}

export interface Delivery {
  member: string;
  wakes: boolean;
}

/** A message reaches its recipient, a broadcast the project members, and either one whomever it names to wake. */
export function recipientsOf(roster: readonly { name: string; isSystem: boolean }[], address: Address): Delivery[] {
  const { from, to, wakes } = address;
  const named = new Set(wakes);
  return roster
    .filter(({ name, isSystem }) => name !== from && (named.has(name) || (to === null ? !isSystem : name === to)))
    .map(({ name }) => ({ member: name, wakes: wakes === null || named.has(name) }));
}

interface Guards {
  escalated: boolean;
  topicExchanges: number;
  topicBudget: number;
  tripped: boolean;
  teamExchanges: number;
  breaker: number;
}

export type ExchangeVerdict =
  | { is: "refused"; by: "topic" | "breaker" }
  | { is: "quiet" }
  | { is: "escalation" }
  | { is: "exchange"; trips: boolean };

/** What becomes of a member's message. Answers, verdicts and closing texts are `alwaysStored`. */
export function applyExchangeLimits(
  guards: Guards,
  message: { wakesSomebody: boolean; alwaysStored: boolean },
): ExchangeVerdict {
  if (guards.escalated) return message.alwaysStored ? { is: "quiet" } : { is: "refused", by: "topic" };
  if (guards.tripped && !message.alwaysStored) return { is: "refused", by: "breaker" };
  if (!message.wakesSomebody) return { is: "quiet" };
  if (guards.topicExchanges >= guards.topicBudget) return { is: "escalation" };
  return { is: "exchange", trips: !guards.tripped && guards.teamExchanges + 1 >= guards.breaker };
}

export interface HandledMail {
  from: string;
  to: string | null;
  topic: string;
  chain: number;
  woke: boolean;
}

interface ShownAsk {
  id: string;
  asker: string;
  topic: string;
}

export interface ClosingRoute {
  to: string | null;
  topic: string;
  wakes: string[];
  chain: number;
  answers?: string;
}

/** A turn's topic is that of the last mail that woke it. */
export const topicOf = (mail: readonly HandledMail[]) => mail.findLast((item) => item.woke)?.topic ?? DEFAULT_TOPIC;

/** Where a turn's closing text goes. */
export function routeClosingText(mail: readonly HandledMail[], openAsks: readonly ShownAsk[]): ClosingRoute {
  const [ask] = openAsks;
  if (ask && openAsks.length === 1) {
    return { to: ask.asker, topic: ask.topic, wakes: [ask.asker], chain: 1, answers: ask.id };
  }
  const waking = mail.filter((item) => item.woke);
  // A closing text that woke this member was meant for it, even if it was posted to the whole thread.
  const direct = waking.filter((item) => isMemberName(item.from) && (item.to !== null || item.chain > 0));
  const chain = direct.length === 0 ? 1 : 1 + direct.reduce((least, item) => Math.min(least, item.chain), Infinity);
  const owed = direct.filter((item) => item.chain + 1 < QUIET_LINK).map((item) => item.from);

  const sender = waking[0]?.from;
  const oneToOne = waking.every((item) => item.to !== null && item.from === sender);
  return {
    to: oneToOne && sender && (isMemberName(sender) || sender === OPERATOR) ? sender : null,
    topic: topicOf(direct.length > 0 ? direct : waking),
    wakes: [...new Set(owed)],
    chain,
  };
}

/** If `asker` waiting on `target` would close a cycle: the ask in that cycle which `asker` should answer first. */
export function cycleThrough<Edge extends { asker: string; target: string }>(
  waits: readonly Edge[],
  asker: string,
  target: string,
): Edge | undefined {
  const outgoing = new Map<string, Edge[]>(waits.map((edge) => [edge.asker, []]));
  for (const edge of waits) outgoing.get(edge.asker)?.push(edge);
  const reached = new Set([target]);
  for (const member of reached) {
    for (const edge of outgoing.get(member) ?? []) {
      if (edge.target === asker) return edge;
      reached.add(edge.target);
    }
  }
  return undefined;
}

interface PendingWork {
  /** The member has a turn running, is stopped, or is waiting for the operator. */
  occupied: boolean;
  /** It has waking mail to handle. For an unstaffed member, which may never read it, only until this time. */
  hasMailUntil: number | undefined;
  nudged: boolean;
  stalled: boolean;
}

/** What the host does about a piece of open business when the team is at rest. A time means "look again then". */
export function nextReminder(business: PendingWork, now: number): "nudge" | "stall" | number | undefined {
  if (business.stalled || business.occupied) return undefined;
  if (business.hasMailUntil !== undefined && business.hasMailUntil > now) return business.hasMailUntil;
  return business.nudged ? "stall" : "nudge";
}
