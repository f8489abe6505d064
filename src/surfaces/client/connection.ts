import { setTimeout } from "node:timers/promises";
import { codeOf, messageOf, Refusal } from "../../core/errors.ts";
import { announcedHost, type Environment, homeOf, ownerToken } from "../../core/home.ts";
import type { InputOf, OperationName, OutputOf } from "../../domain/all-operations.ts";
import type { StreamedEvent } from "../../domain/event-stream.ts";
import { hostLink } from "./host-link.ts";
import type { Follow, Link, SendOptions } from "./link.ts";

const RECONNECT_MS = 500;

/** Uses the running host if there is one, else the state folder. It looks afresh each time, as hosts come and go. */
export class Connection {
  /** The last call found no host, so nobody is running turns. */
  offline = false;
  #store: Promise<Link & { close(): Promise<void> }> | undefined;

  /** `watch` is shown each call, so that a terminal can say that a slow one is under way. */
  constructor(
    private readonly env: Environment,
    private readonly watch = (_name: string, call: Promise<unknown>) => call,
  ) {}

  call<Name extends OperationName>(name: Name, input: InputOf<Name>, options?: SendOptions): Promise<OutputOf<Name>> {
    const call = this.send(name, input, options);
    return (options?.isSilent ? call : this.watch(name, call)) as Promise<OutputOf<Name>>;
  }

  async send(name: string, input: unknown, options?: SendOptions): Promise<unknown> {
    const url = this.url();
    this.offline = false;
    if (url) {
      try {
        return await this.#host(url).send(name, input, options);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        // Only a refused connection proves that the call was not made.
        if (this.env.TROUPE_URL || codeOf(error) !== "ECONNREFUSED") {
          throw new Refusal(
            "unavailable",
            `No answer from the host at ${url}: ${codeOf(error) ?? messageOf(error)}.`,
          ).because(error);
        }
      }
    }
    if (options?.needsHost) throw new Refusal("unavailable", "No host is running. Start one with: troupe serve");
    this.offline = true;
    return (await this.#local()).send(name, input, options);
  }

  /** A team's events, with none lost or repeated when the host restarts. */
  async *follow(team: string, onOpen: Follow["onOpen"], signal: AbortSignal): AsyncGenerator<StreamedEvent> {
    const position = {};
    while (!signal.aborted) {
      const url = this.url();
      const moved = new AbortController();
      const watch = setInterval(() => (signal.aborted || this.url() !== url) && moved.abort(), RECONNECT_MS);
      try {
        const link = url ? this.#host(url) : await this.#local();
        this.offline = !url;
        yield* link.follow({ team, position, onOpen, signal: moved.signal });
      } catch (error) {
        if (error instanceof Refusal ? error.code !== "unavailable" : !codeOf(error)) throw error;
        await setTimeout(RECONNECT_MS);
      } finally {
        clearInterval(watch);
        moved.abort();
      }
    }
  }

  async close(): Promise<void> {
    await this.#store?.then(
      (link) => link.close(),
      () => {},
    );
  }

  url(): string | undefined {
    return this.env.TROUPE_URL || announcedHost(homeOf(this.env));
  }

  #host(url: string): Link {
    return hostLink(url, ownerToken(this.env));
  }

  #local(): Promise<Link> {
    this.#store ??= import("./store-link.ts").then(({ storeLink }) => storeLink(this.env));
    return this.#store;
  }
}
