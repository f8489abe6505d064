import { z } from "zod";
import type { Actor } from "../../core/actor.ts";
import { DAY } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { newId } from "../../core/id.ts";
import { pastLimit } from "../../core/limits.ts";
import { mediaTypeOf } from "../../core/media.ts";
import { quote, storable } from "../../core/text.ts";
import type { Attached } from "../../store/tables/messages.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

export const TEXT = "text/plain";

export const attachedView = z.object({
  id: z.string(),
  name: z.string(),
  mediaType: z
    .string()
    .describe("Found from its content: an image's, a PDF's, text/plain or application/octet-stream."),
  bytes: z.number(),
});

export const attachmentIds = z.array(field.reference).max(10).optional().describe("Ids from attachment_add.");

const attachmentsOf = ({ tx, team }: TeamContext) => tx.selectFrom("attachments").where("team_id", "=", team.id);

const missing = (id: string) =>
  new Refusal("not-found", `No attachment ${quote(id)}. One that is not posted is kept for a day.`);

/** A member reads only what has been posted. */
export async function attachmentById(context: TeamContext & { actor: Actor }, id: string): Promise<Row<"attachments">> {
  const found = await attachmentsOf(context).selectAll().where("id", "=", id).executeTakeFirst();
  if (found && (found.is_posted || context.actor.role === "owner")) return found;
  throw missing(id);
}

export async function storeAttachment(context: TeamContext, name: string, content: Buffer): Promise<Attached> {
  const { tx, team, now, settings } = context;
  if (content.length === 0) throw new Refusal("invalid", `${name} is empty.`);
  if (content.length > settings.limits.attachment) throw pastLimit(settings.limits, "attachment", name);
  await tx
    .deleteFrom("attachments")
    .where("team_id", "=", team.id)
    .where("is_posted", "=", 0)
    .where("created_at", "<", now - DAY)
    .execute();
  const mediaType = mediaTypeOf(content) ?? (content.includes(0) ? "application/octet-stream" : TEXT);
  const [id, bytes] = [newId("file"), content.length];
  await tx
    .insertInto("attachments")
    .values({
      id,
      team_id: team.id,
      name,
      media_type: mediaType,
      bytes,
      is_posted: 0,
      created_at: now,
      base64: content.toString("base64"),
    })
    .execute();
  return { id, name, mediaType, bytes };
}

/** Keeps them for good, and returns what their message is to say of them. */
export async function postAttachments(context: TeamContext, ids: string[]): Promise<Attached[]> {
  const attached = [];
  for (const id of new Set(ids)) {
    const found = await context.tx
      .updateTable("attachments")
      .set({ is_posted: 1 })
      .where("team_id", "=", context.team.id)
      .where("id", "=", id)
      .returning(["id", "name", "media_type as mediaType", "bytes"])
      .executeTakeFirst();
    if (!found) throw missing(id);
    attached.push(found);
  }
  return attached;
}

const PAGE_CHARACTERS = 30_000;

/** A page of a long text, and where the next one starts. */
export function pageOfText(text: string, from: number): { text: string; nextFrom: number | null } {
  const end = from + PAGE_CHARACTERS;
  return { text: storable(text.slice(from, end)), nextFrom: end < text.length ? end : null };
}

export const textOfAttachment = ({ base64 }: Row<"attachments">) =>
  new TextDecoder().decode(Buffer.from(base64, "base64")).replace(/\r\n/g, "\n");
