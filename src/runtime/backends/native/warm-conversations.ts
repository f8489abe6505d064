import { LRUCache } from "lru-cache";
import { MINUTE } from "../../../core/clock.ts";
import type { Runtime, Turn } from "../../turns/turn.ts";
import type { Conversation } from "./conversation.ts";

/** A short conversation is read again in less time than it is worth keeping. */
const TOKENS = { least: 8000, inAll: 2_000_000 };

/** Long conversations stay in memory for a while, so that a turn does not cost more for all the turns before it. */
class WarmConversations {
  /** By the turn that left each one. Only the turn that comes right after can use it, so none is ever stale. */
  readonly #kept = new LRUCache<string, Conversation>({
    maxSize: TOKENS.inAll,
    sizeCalculation: (conversation) => conversation.tokens,
    ttl: 5 * MINUTE,
    ttlAutopurge: true,
  });
  /** An erasure or a reset rewrites stored conversations, so none that was read before it may be used after it. */
  #rewrites = 0;

  constructor({ store }: Runtime) {
    store.events.listen(({ type, data }) => {
      if (!(type === "memory.updated" && data.erased) && !(type === "member.updated" && data.reset)) return;
      this.#rewrites++;
      this.#kept.clear();
    });
  }

  /** `keep` is for when the turn has saved all that it added. */
  take({ input: { previous, turn } }: Turn) {
    const rewrites = this.#rewrites;
    const warm = previous?.conversation === turn.conversation ? this.#kept.get(previous.id) : undefined;
    if (previous) this.#kept.delete(previous.id);
    const keep = (conversation: Conversation) => {
      if (rewrites === this.#rewrites && conversation.tokens >= TOKENS.least) this.#kept.set(turn.id, conversation);
    };
    return { warm, keep };
  }
}

const ofHost = new WeakMap<Runtime, WarmConversations>();

export function takeWarmConversation(turn: Turn) {
  const conversations = ofHost.get(turn.runtime) ?? new WarmConversations(turn.runtime);
  ofHost.set(turn.runtime, conversations);
  return conversations.take(turn);
}
