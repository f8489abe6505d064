import { OPERATOR } from "../../core/actor.ts";
import { checkSize } from "../../core/limits.ts";
import type { Scope } from "../kernel/context.ts";
import { recordProgress } from "./exchange-limits.ts";
import { append, type Draft, type Message, route } from "./message-log.ts";

/** The operator is trusted: no screen and no guard, and each post counts as progress. */
export async function postAsOperator(scope: Scope, post: Omit<Draft, "from">): Promise<Message> {
  checkSize(scope.settings.limits, "message", "The message", post.text);
  const draft = { ...post, from: OPERATOR };
  const message = await append(scope, draft, await route(scope, draft));
  await recordProgress(scope, message.topic);
  return message;
}
