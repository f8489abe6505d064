import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { LRUCache } from "lru-cache";
import type { z } from "zod";
import { DAY, iso, MINUTE, SECOND } from "../../../core/clock.ts";
import { codeOf, Refusal, unlessRefused } from "../../../core/errors.ts";
import { describeIssues } from "../../../core/fields.ts";
import { digest } from "../../../core/id.ts";
import { outboundFetch } from "../../../core/outbound.ts";
import { clip, parseJson } from "../../../core/text.ts";
import type { Machine } from "../../../workspace/machine.ts";

const TIMEOUT = 30 * SECOND;
const MOST_PAGES = 50;
const LOG_CHARACTERS = 12_000;

/** GitHub does not count a request that it answers with 304, so each answer is kept with its ETag. */
const answers = new LRUCache<string, { etag: string; body: string; link: string | null }>({
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: ({ body }) => body.length + 200,
});

/** The forge has said no. */
export class ForgeRefusal extends Refusal {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super("conflict", message);
  }

  static is = (error: unknown, ...statuses: number[]) =>
    error instanceof ForgeRefusal && statuses.includes(error.status);
}

export class RateLimited extends Refusal {
  constructor(readonly until: number) {
    super("busy", `The forge has asked Troupe to wait until ${iso(until)}.`);
  }
}

/** For `catch`: gives undefined in place of a refusal with one of these statuses. */
export const unless =
  (...statuses: number[]) =>
  (error: unknown) =>
    ForgeRefusal.is(error, ...statuses) ? undefined : Promise.reject(error);

/** When to call again, if the answer says that there have been too many calls. */
function limitedUntil({ status, headers }: Response, body: string, now: number): number | undefined {
  const after = headers.get("retry-after");
  if (after && [403, 429, 503].includes(status))
    return now + Number(after) * SECOND || Date.parse(after) || now + MINUTE;
  if (status !== 403 && status !== 429) return undefined;
  if (headers.get("x-ratelimit-remaining") === "0")
    return Math.max(Number(headers.get("x-ratelimit-reset")) * SECOND, now + SECOND);
  return status === 429 || /rate limit/i.test(body) ? now + MINUTE : undefined;
}

/** One call at a time to a forge's REST API. Nothing is tried twice here, since only the caller knows whether that is safe. */
export class ForgeClient {
  #wroteAt = 0;

  /** `writeGap` is the least time between two writes. */
  constructor(
    private readonly machine: Machine,
    private readonly root: string,
    private readonly token: string,
    private readonly writeGap = 0,
  ) {}

  async get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
    return this.#parse(path, schema, (await this.#read(this.root + path)).body);
  }

  /** `page` gives one page's items. */
  async list<Item>(path: string, page: z.ZodType<Item[]>): Promise<Item[]> {
    const items: Item[] = [];
    let url = this.root + path;
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const { body, link } = await this.#read(url);
      items.push(...this.#parse(path, page, body));
      const next = /<([^>]+)>; *rel="next"/.exec(link ?? "")?.[1];
      if (!next) return items;
      // A forge behind a proxy may not know its own address, and the token must go to no other.
      const { pathname, search } = new URL(next, url);
      url = new URL(this.root).origin + pathname + search;
    }
    throw new Refusal("too-large", `The forge has more than ${MOST_PAGES} pages of ${path}.`);
  }

  async send<Schema extends z.ZodType>(
    method: string,
    path: string,
    body: object,
    schema: Schema,
  ): Promise<z.output<Schema>> {
    await setTimeout(Math.max(this.#wroteAt + this.writeGap - Date.now(), 0));
    this.#wroteAt = Date.now();
    const init = { method, body: JSON.stringify(body), headers: { "content-type": "application/json" } };
    return this.#parse(path, schema, await this.#call(this.root + path, init, (response) => response.text()));
  }

  /** A log can be of any size, and what matters is at its end. */
  tail(path: string): Promise<string> {
    return this.#call(this.root + path, { redirect: "follow" }, async ({ body }) => {
      let text = "";
      for await (const piece of body?.pipeThrough(new TextDecoderStream()) ?? [])
        text = (text + piece).slice(-3 * LOG_CHARACTERS);
      const plain = stripVTControlCharacters(text).replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "");
      return plain.replaceAll(this.token, "[token]").slice(-LOG_CHARACTERS);
    });
  }

  #read(url: string) {
    const key = digest(`${this.token} ${url}`);
    const kept = answers.get(key);
    return this.#call(url, { headers: kept ? { "if-none-match": kept.etag } : {} }, async (response) => {
      if (kept && response.status === 304) return kept;
      const link = response.headers.get("link");
      const answer = { etag: response.headers.get("etag") ?? "", body: await response.text(), link };
      // A full last page keeps its ETag when a page is added after it, so it must be asked for afresh.
      if (answer.etag && (link?.includes('"next"') || !isFullPage(url, answer.body))) answers.set(key, answer);
      else answers.delete(key);
      return answer;
    });
  }

  async #call<T>(
    url: string,
    init: RequestInit & { headers?: Record<string, string> },
    read: (response: Response) => Promise<T>,
  ): Promise<T> {
    const { settings, clock, signal } = this.machine;
    const { host, pathname } = new URL(url);
    const deadline = AbortSignal.timeout(TIMEOUT);
    try {
      const response = await outboundFetch(settings.env)(url, {
        ...init,
        headers: {
          ...init.headers,
          accept: "application/json",
          authorization: `token ${this.token}`,
          "user-agent": "troupe",
        },
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
      const { ok, status } = response;
      if (ok || status === 304) return await read(response);
      const body = (await response.text()).replaceAll(this.token, "[token]");
      const until = limitedUntil(response, body, clock.now());
      if (until) throw new RateLimited(Math.min(until, clock.now() + DAY));
      if (status >= 500) throw new Refusal("unavailable", `${host} is not working: it answers with ${status}.`);
      if (status === 401)
        throw new ForgeRefusal(status, `${host} does not accept the token. It may have expired or been revoked.`);
      const said = clip(String(Object(unlessRefused(() => parseJson(body, "It"))).message ?? ""), 300);
      throw new ForgeRefusal(
        status,
        `${host} refused ${init.method ?? "GET"} ${pathname} with ${status}${said && `: ${said}`}`.replace(/\.?$/, "."),
      );
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof Refusal) throw error;
      const why = deadline.aborted ? "no answer in time" : (codeOf(Object(error).cause) ?? "the connection failed");
      throw new Refusal("unavailable", `${host} cannot be reached (${why}).`);
    }
  }

  #parse<Schema extends z.ZodType>(path: string, schema: Schema, body: string): z.output<Schema> {
    const parsed = schema.safeParse(unlessRefused(() => parseJson(body, "It")));
    if (parsed.success) return parsed.data;
    throw new Refusal(
      "unavailable",
      `The forge's answer to ${path} was not as expected. ${describeIssues(parsed.error)}`,
    );
  }
}

/** Whether a page holds as many items as were asked for. */
function isFullPage(url: string, body: string): boolean {
  const items = unlessRefused(() => parseJson(body, "It"));
  return Array.isArray(items) && items.length === Number(new URL(url).searchParams.get("per_page") ?? Number.NaN);
}
