import { useState, useSyncExternalStore } from "react";
import { distinct } from "../../../src/core/lists.ts";
import type { InputOf } from "../../../src/domain/all-operations.ts";
import { call } from "../api/client.ts";
import { listen } from "../api/events.ts";
import { gathered } from "../api/gathered.ts";
import { useTeam } from "../api/team.ts";
import type { Message } from "../api/types.ts";

export type FeedFilter = Pick<InputOf<"team_feed">, "topic" | "member" | "query">;

const PAGE = 200;

interface FeedState {
  /** In the log's order, with no gap up to the newest. */
  messages: Message[] | undefined;
  hasOlder: boolean;
  error: Error | undefined;
}

/** The loaded end of a team's log. It only ever reads what is new, what is older, or what is on screen. */
function feedStore(input: FeedFilter & { project_id: string }) {
  let state: FeedState = { messages: undefined, hasOlder: false, error: undefined };
  let onChange = () => {};
  let onScreen: Message[] = [];
  let queue = Promise.resolve();

  const read = (page: { cursor?: number; latest?: boolean; limit?: number }) =>
    call("team_feed", { ...input, limit: PAGE, ...page, cursor: page.cursor?.toString() });

  function merge(items: Message[], more?: Partial<FeedState>): void {
    const messages = distinct([...(state.messages ?? []), ...items]).sort((a, b) => a.seq - b.seq);
    state = { ...state, messages, error: undefined, ...more };
    onChange();
  }

  /** One read at a time, so that an older answer cannot replace a newer one. */
  function inTurn(work: () => Promise<void>): Promise<void> {
    queue = queue.then(work).catch((error) => {
      state = { ...state, error };
      onChange();
    });
    return queue;
  }

  async function readOlder(): Promise<void> {
    const { items, nextCursor } = await read({ latest: true, cursor: state.messages?.[0]?.seq });
    merge(items, { hasOlder: nextCursor !== null });
  }

  async function catchUp(): Promise<void> {
    if (!state.messages) return readOlder();
    for (let more = true; more; ) {
      const { items, nextCursor } = await read({ cursor: state.messages.at(-1)?.seq, limit: 500 });
      if (items.length > 0 || state.error) merge(items);
      more = nextCursor !== null;
    }
    const unsettled = onScreen.filter(isUnsettled).map(({ seq }) => seq);
    const [first, last] = [Math.min(...unsettled), Math.max(...unsettled)];
    if (unsettled.length > 0) merge((await read({ cursor: first - 1, limit: Math.min(last - first + 1, PAGE) })).items);
  }

  const update = gathered(() => inTurn(catchUp));
  return {
    update,
    state: () => state,
    loadOlder: gathered(() => inTurn(async () => (state.hasOlder ? readOlder() : undefined))),
    subscribe(listener: () => void) {
      onChange = listener;
      void inTurn(catchUp);
      return listen(({ type, teamId }) => {
        if (
          type === "online" ||
          (teamId === input.project_id && /^(message|mail|member|ask)\.|^turn\.(started|ended)/.test(type))
        )
          update();
      });
    },
    /** Delivery states change, and are read again only for what can be seen. */
    show(messages: Message[]) {
      const hasNews = messages.some((message) => isUnsettled(message) && !onScreen.some(({ id }) => id === message.id));
      onScreen = messages;
      if (hasNews) update();
    },
  };
}

const isUnsettled = ({ held, discarded, delivery }: Message) =>
  (held && !discarded) || delivery.some(({ state }) => state === "queued" || state === "shown");

/** The filter must not change: give the component a key. */
export function useFeed(filter: FeedFilter) {
  const { project_id } = useTeam();
  const [store] = useState(() => feedStore({ project_id, ...filter }));
  return { ...store, ...useSyncExternalStore(store.subscribe, store.state) };
}

export interface Exchange {
  message: Message;
  replies: Message[];
  /** What it replies to, if that is loaded and other messages have come between. */
  quoted?: Message;
}

/** A reply goes under its message only while that is the latest. Any other would arrive out of sight, so it stands on its own. */
export function threaded(messages: Message[]): Exchange[] {
  const exchanges: Exchange[] = [];
  const byId = new Map<string | null, Message>(messages.map((message) => [message.id, message]));
  for (const message of messages) {
    const latest = exchanges.at(-1);
    if (latest && latest.message.id === message.replyTo) latest.replies.push(message);
    else exchanges.push({ message, replies: [], quoted: byId.get(message.replyTo) });
  }
  return exchanges;
}
