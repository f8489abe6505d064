import type * as words from "./vocabulary.ts";

type Nothing = Record<string, never>;
type OfTurn = { turnId: string; member: string };

/** Every event, with what it carries. Most carry only enough to know what to read again. */
export interface EventPayloads {
  "team.created": { team: string };
  "team.updated": { member?: string | null };
  "team.archived": Nothing;
  "team.restored": Nothing;
  "team.deleted": { team: string };
  "team.stopped": { member: string | null; cause: words.BlockCause; reason: string };
  "team.resumed": { member: string | null; cause: words.BlockCause };
  "member.added": { member: string };
  "member.updated": { member: string | null; reset?: true };
  "member.retired": { member: string };
  "member.stopped": EventPayloads["team.stopped"];
  "member.resumed": EventPayloads["team.resumed"];
  "message.posted": { id: string };
  "message.released": { id: string };
  "message.discarded": { id: string };
  "mail.updated": { member: string };
  "ask.updated": { id: string };
  "topic.updated": { topic: string; status: words.TopicStatus };
  "contract.updated": { id: string; version: number; status: words.ContractStatus };
  "approval.opened": { id: string; kind: words.ApprovalKind; member: string | null; summary: string };
  "approval.updated": { id: string };
  "approval.closed": { id: string; kind: words.ApprovalKind; status: words.ApprovalStatus };
  "turn.started": OfTurn & { topic: string };
  "turn.step": OfTurn & { id: string; kind: words.StepKind; status: words.StepStatus; tool?: string; target?: string };
  /** Text as the model writes it. This event is not stored. */
  "turn.text": OfTurn & { text: string };
  /** A step waits for the operator, or has stopped waiting. */
  "turn.updated": OfTurn;
  "turn.ended": OfTurn & { status: words.TurnStatus; cause: string | null };
  "spend.updated": OfTurn;
  "price.updated": { model: string };
  "profile.updated": { profile: string };
  "token.updated": { id?: string };
  "memory.updated": { id: string; erased?: true };
  "proposal.updated": { id: string };
  "decision.updated": { id: string };
  "session.updated": { id: string };
  "skill.updated": { name: string };
  /** `stage` is the one that the task's attempt has just come to. */
  "task.updated": { id: string; graphId: string | null; stage?: words.AttemptStage };
  "graph.updated": { id?: string; status?: words.GraphStatus };
  "schedule.updated": { id: string };
  "forge.updated": Nothing;
  /** The forge is to be polled now. */
  "forge.requested": Nothing;
  "telegram.updated": Nothing;
  "peer.updated": { peer: string };
}

export type EventType = keyof EventPayloads;

/** An event's type together with its payload, so that checking the one narrows the other. */
export type Typed<Payloads, Type extends keyof Payloads = keyof Payloads> = {
  [Name in Type]: { type: Name; data: Payloads[Name] };
}[Type];

export type MessageEventType = Extract<EventType, `message.${string}`>;

/** Readers of the stream get a message itself in place of its id. */
export type StreamedPayloads<Message> = Omit<EventPayloads, MessageEventType> & Record<MessageEventType, Message>;

export type DomainEvent<Type extends EventType = EventType> = Typed<EventPayloads, Type> & {
  teamId: string | null;
  at: number;
  /** Its own transaction has looked at what it gives the team to do, so it causes no job. This is not stored. */
  isTended?: true;
};
