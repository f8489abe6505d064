import { OPERATOR } from "../../../core/actor.ts";
import { newId } from "../../../core/id.ts";
import { slugify } from "../../../core/text.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { notify } from "../../messaging/message-log.ts";
import { parkHeldRecord } from "../held-records.ts";
import { changed } from "../revisions.ts";
import type { Entry } from "./entries.ts";
import { entriesOf, updateEntry } from "./entries.ts";

export interface Submission
  extends Pick<Entry, "agent" | "slug" | "type" | "title" | "content" | "rationale" | "provenance"> {
  /** What a retry is known by, if not the slug. */
  handle?: string;
  topic?: string;
  contract_id?: string;
}

/** `slug`, then `slug--agent`, then `slug--agent--2` and so on. */
async function freeSlug(context: TeamContext, slug: string, agent: string): Promise<string> {
  const derived = `${slug}--${slugify(agent)}`;
  for (let nth = 0; ; nth++) {
    const candidate = [slug, derived][nth] ?? `${derived}--${nth}`;
    if (!(await entriesOf(context).select("id").where("slug", "=", candidate).executeTakeFirst())) return candidate;
  }
}

/** An agent's retry updates its pending entry. A closed one stays closed: only a new text makes a new entry. */
export async function submitEntry(context: TeamContext, submission: Submission, suspicion?: string): Promise<Entry> {
  const { agent, slug, handle = slug, type, title, content, rationale, provenance } = submission;
  const own = entriesOf(context).selectAll().where("agent", "=", agent);
  const earlier = [
    ...(await own.where("handle", "=", handle).execute()),
    ...(await own.where("slug", "=", handle).execute()),
  ];
  const pending = earlier.find((entry) => entry.status === "pending" && entry.hold === null);
  if (pending && !suspicion) {
    const edited = changed(pending, { type, title, content, rationale });
    return edited
      ? updateEntry(context, pending.id, { ...edited, provenance, revision: pending.revision + 1 })
      : pending;
  }
  const same = earlier.find((entry) => entry.content === content && (entry.hold !== null) === Boolean(suspicion));
  if (same) return same;
  const entry = await context.tx
    .insertInto("proposals")
    .values({
      ...submission,
      id: newId("prop"),
      team_id: context.team.id,
      slug: await freeSlug(context, slug, agent),
      handle,
      status: "pending",
      hold: suspicion ? "held" : null,
      revision: 1,
      offered: 0,
      created_at: context.now,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  if (suspicion)
    await parkHeldRecord(
      context,
      { kind: "proposal", id: entry.id, agent, texts: [title, content, rationale] },
      suspicion,
    );
  context.emit("proposal.updated", { id: entry.id });
  return entry;
}

export async function settleHeldEntry(context: TeamContext, id: string, released: boolean): Promise<void> {
  const discarded = { hold: "discarded", status: "rejected", closed_by: OPERATOR, closed_at: context.now } as const;
  const { agent } = await updateEntry(context, id, released ? { hold: null } : discarded);
  await notify(context, {
    to: agent,
    text: `The operator ${released ? "released" : "discarded"} your held proposal ${id}.`,
  });
}
