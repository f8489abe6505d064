import type { StreamedPayloads, Typed } from "./core/events.ts";

import type { InputOf, OperationName, OutputOf } from "./domain/all-operations.ts";
import { hostLink } from "./surfaces/client/host-link.ts";

export { type ErrorCode, Refusal } from "./core/errors.ts";
export type { InputOf, OperationName, OutputOf };

export interface TroupeEvent {
  /** Pass it as `after` to go on from here. Streamed text has none. */
  id?: number;
  type: string;
  teamId: string | null;
  at: string;
  data: Record<string, unknown>;
}

/** What each type of event carries. A later host may send types that are not listed here. */
export type EventData = StreamedPayloads<OutputOf<"team_post">>;

/** Narrows an event to one of these types, so that its `data` is typed. */
export const isEvent = <Type extends keyof EventData>(
  event: TroupeEvent,
  ...types: Type[]
): event is TroupeEvent & Typed<EventData, Type> => types.some((type) => type === event.type);

interface CallOptions {
  signal?: AbortSignal;
}

/** The input may be left out if none of its arguments is required. */
type CallArguments<Name extends OperationName> =
  Record<never, never> extends InputOf<Name>
    ? [input?: InputOf<Name>, options?: CallOptions]
    : [input: InputOf<Name>, options?: CallOptions];

export interface Client {
  /** Gives the operation's result, or throws a `Refusal`. */
  call<Name extends OperationName>(name: Name, ...rest: CallArguments<Name>): Promise<OutputOf<Name>>;
  /** The events of one team or of all, from now or from `after`, for as long as the connection lasts. */
  events(options?: { team?: string; after?: number; signal?: AbortSignal }): AsyncIterable<TroupeEvent>;
}

export function createClient({ url, token }: { url: string; token: string }): Client {
  const link = hostLink(url, token.trim());
  return {
    call: (name, ...[input = {}, options]) => link.send(name, input, options) as never,
    events: ({ team = "", after, signal = new AbortController().signal } = {}) =>
      link.follow({ team, position: { after }, onOpen: async () => {}, signal }),
  };
}
