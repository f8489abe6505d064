import { APICallError } from "@ai-sdk/provider";
import { DAY, SECOND } from "../../../core/clock.ts";
import { messageOf } from "../../../core/errors.ts";
import { clip } from "../../../core/text.ts";
import { EarlyEnd, failure } from "../../outcome.ts";
import type { Model } from "../../providers.ts";

/** The provider says that the conversation does not fit. A summary may cure it. */
export class ContextOverflow extends EarlyEnd {
  constructor(said: string) {
    super({
      status: "failed",
      kind: "setup",
      cause: `${said} Set TROUPE_CONTEXT_TOKENS to the model's context window.`,
    });
  }
}

const OVERFLOW =
  /context.{0,12}(length|window|size)|prompt is too long|too many (input )?tokens|exceeds the maximum number of tokens/i;
const NO_CREDIT = /insufficient_quota|credit balance/i;

export function retryAfter(headers: Record<string, string> | undefined, now: number): number | undefined {
  const header = headers?.["retry-after"] ?? "";
  const delay = [
    Number.parseFloat(headers?.["retry-after-ms"] ?? ""),
    Number(header || Number.NaN) * SECOND,
    Date.parse(header) - now,
  ];
  const wait = delay.find(Number.isFinite);
  return wait === undefined ? undefined : now + Math.ceil(Math.min(wait, DAY));
}

/** Says in plain words what went wrong with a model call, and whether trying again could help. */
export function explainModelError(error: unknown, { name, key }: Model, now: number): EarlyEnd {
  const raw = error instanceof Error || typeof error === "string" ? messageOf(error) : JSON.stringify(error);
  const words = clip(key.value ? raw.replaceAll(key.value, "[key]") : raw, 400).replace(/\.?\s*$/, ".");
  if (!APICallError.isInstance(error) || !error.statusCode || error.statusCode < 400) {
    return failure("transient", `The call to ${name} failed: ${words}`);
  }

  const { statusCode: status, responseHeaders, responseBody = "" } = error;
  const said = `${name} answered ${status}: ${words}`;
  if (status === 401 || status === 403 || /API_KEY_INVALID/.test(responseBody)) {
    return failure("setup", `The key was refused. ${said} Correct ${key.setting} and restart the host.`);
  }
  if (NO_CREDIT.test(responseBody)) return failure("setup", `The account is out of credit. ${said}`);
  if (status === 429) return failure("rate-limit", `Rate-limited. ${said}`, retryAfter(responseHeaders, now));
  if (status === 413 || OVERFLOW.test(responseBody)) return new ContextOverflow(said);
  if (error.isRetryable) return failure("transient", said, retryAfter(responseHeaders, now));
  return failure("setup", status === 404 ? `${said} Check the model's name and the server's URL.` : said);
}
