import type { StreamedEvent } from "../../domain/event-stream.ts";

export interface SendOptions {
  signal?: AbortSignal;
  viaModel?: boolean;
  /** Refuse, and do not go to the store, if no host is up. */
  needsHost?: boolean;
  /** The caller shows its own progress. */
  isSilent?: boolean;
}

export interface Follow {
  team: string;
  /** The last event seen. It is kept up to date, so that following can go on over another link. */
  position: { after?: number };
  /** Called once no event from now on can be missed. */
  onOpen(): Promise<void>;
  signal: AbortSignal;
}

/** A way to reach the operations: through a host, or straight to the store. */
export interface Link {
  send(name: string, input: unknown, options?: SendOptions): Promise<unknown>;
  follow(follow: Follow): AsyncGenerator<StreamedEvent>;
}
