import { Refusal } from "../../core/errors.ts";
import { checkSize } from "../../core/limits.ts";
import { addToInbox } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { detectInjection } from "../messaging/injection-screen.ts";
import type { Author } from "./authorship.ts";

type Texts = (string | null | undefined)[];

/** Checks the size of what somebody wrote, and says why it looks like an injection if it does and is not the operator's. */
export function screenRecord(
  { settings }: TeamContext,
  author: Author,
  what: string,
  texts: Texts,
): string | undefined {
  for (const text of texts) checkSize(settings.limits, "message", what, text ?? "");
  return author.provenance !== "human" ? detectInjection(texts.join("\n")) : undefined;
}

/** For a change to a record that others may be relying on, which cannot be held without taking the record away. */
export function screenOrRefuse(context: TeamContext, author: Author, what: string, texts: Texts): void {
  const suspicion = screenRecord(context, author, what, texts);
  if (suspicion) throw new Refusal("invalid", `${what} was not stored, because it ${suspicion}. Reword it.`);
}

export const heldSubject = (id: string) => `held:${id}`;

export async function parkHeldRecord(
  context: TeamContext,
  { kind, id, agent, texts }: { kind: "memory" | "proposal"; id: string; agent: string; texts: Texts },
  suspicion: string,
): Promise<void> {
  await addToInbox(context, {
    kind: "held",
    subject: heldSubject(id),
    member: agent,
    summary: `A ${kind} by ${agent}, ${id}, was held because it ${suspicion}.`,
    detail: { about: "record", kind, id, text: texts.filter(Boolean).join("\n\n") },
  });
}
