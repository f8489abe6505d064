import { APICallError } from "@ai-sdk/provider";
import { DAY, SECOND } from "../../../core/clock.ts";
import { messageOf } from "../../../core/errors.ts";
import { splitModel } from "../../../core/models/endpoints.ts";
import { modelsOf } from "../../../core/models/model-list.ts";
import type { Settings } from "../../../core/settings.ts";
import { clip, someOf } from "../../../core/text.ts";
import type { Model } from "../../models/providers.ts";
import { EarlyEnd, failure } from "../../turns/early-end.ts";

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

/** The provider does not accept the signed reasoning in the conversation. Leaving it out cures that. */
export class StaleReasoning extends EarlyEnd {
  constructor(said: string) {
    super({ status: "failed", kind: "setup", cause: said });
  }
}

export class UnknownModel extends EarlyEnd {
  constructor(
    private readonly model: string,
    said: string,
  ) {
    super({ status: "failed", kind: "setup", cause: `${said} Check the model's name and the server's URL.` });
  }

  async withOthers(settings: Settings): Promise<EarlyEnd> {
    const others = (await modelsOf(splitModel(this.model)[0], settings)).filter((name) => name !== this.model);
    return others.length > 0 ? failure("setup", `${this.message} Other models: ${someOf(others, 6)}.`) : this;
  }
}

/** Every server has its own words for it, and its own status: 400, 413, 422, 500, or none in the middle of a stream. */
const OVERFLOW = new RegExp(
  [
    /context.{0,12}(length|window|size|limit)|max(imum)?.(model|prompt|sequence).len/,
    /(prompt|input|request|message)s? (is |was |are )?too (long|large)|(prompt|input).{0,30}exceed/,
    /too many (input |prompt )?tokens|exceeds the maximum number of tokens|exceeded model token limit/,
    /reduce the length of the messages|`inputs` tokens \+ `max_new_tokens`|maximum allowed input length/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
const THROTTLED = /please wait|throttl|rate.?limit|per minute/i;
const BAD_SIGNATURE =
  /(invalid|corrupted).{0,20}signature|thinking.{0,60}cannot be modified|encrypted.content|required 'reasoning' item/i;
const NO_SUCH_MODEL =
  /model.?not.?found|not a valid model|(unknown|invalid) model|model identifier is invalid|model.{0,80}(does not exist|not found|decommissioned)/i;
const NO_CREDIT = /insufficient_quota|credit balance/i;

/** No list says which models take pictures, and servers refuse one in words of their own. So any lasting refusal may be that. */
export const mayBeAboutMedia = (error: unknown) =>
  error instanceof EarlyEnd &&
  error.outcome.status === "failed" &&
  error.outcome.kind !== "rate-limit" &&
  !NO_CREDIT.test(error.message) &&
  (/answered 4(00|15|22)\b/.test(error.message) ||
    /\b(images?|image_url|vision|multimodal|media type|pdf)\b/i.test(
      error.message.replace(/^.*?(answered|failed)/, ""),
    ));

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
    const said = `The call to ${name} failed: ${words}`;
    return OVERFLOW.test(raw) && !THROTTLED.test(raw) ? new ContextOverflow(said) : failure("transient", said);
  }

  const { statusCode: status, responseHeaders, responseBody = "" } = error;
  const said = `${name} answered ${status}: ${words}`;
  if (status === 401 || status === 403 || /API_KEY_INVALID/.test(responseBody)) {
    return failure("setup", `The key was refused. ${said} Correct ${key.setting} and restart the host.`);
  }
  if (NO_CREDIT.test(responseBody)) return failure("setup", `The account is out of credit. ${said}`);
  // Waiting does not help a request that is larger than a whole minute's allowance.
  if (status === 429 && !/request too large/i.test(responseBody))
    return failure("rate-limit", `Rate-limited. ${said}`, retryAfter(responseHeaders, now));
  if (status === 413 || OVERFLOW.test(responseBody)) return new ContextOverflow(said);
  if (error.isRetryable) return failure("transient", said, retryAfter(responseHeaders, now));
  if (BAD_SIGNATURE.test(responseBody)) return new StaleReasoning(said);
  return status === 404 || NO_SUCH_MODEL.test(responseBody) ? new UnknownModel(name, said) : failure("setup", said);
}
