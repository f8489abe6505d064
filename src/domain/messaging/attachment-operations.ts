import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import type { Row } from "../../store/tables.ts";
import type { HostContext } from "../kernel/context.ts";
import { everyone, owner, teamOperation } from "../kernel/operation.ts";
import { attachedView, attachmentById, pageOfText, storeAttachment, TEXT, textOfAttachment } from "./attachments.ts";

const attachment_id = field.reference;

const teamOf = async ({ tx }: HostContext, input: { attachment_id: string }) =>
  (await tx.selectFrom("attachments").select("team_id").where("id", "=", input.attachment_id).executeTakeFirst())
    ?.team_id;

const viewAttachment = ({ id, name, media_type: mediaType, bytes }: Row<"attachments">) => ({
  id,
  name,
  mediaType,
  bytes,
});

export const attachmentAdd = teamOperation({
  name: "attachment_add",
  description: "Upload a file, to be named in the `attachments` of a post or a goal.",
  allow: owner,
  reach: "direct",
  input: z.object({
    name: field.line,
    content_base64: z.string().refine((text) => !/[^\w+/=\s-]/.test(text), "must be base64"),
  }),
  output: attachedView,
  run: (context, { name, content_base64 }) => storeAttachment(context, name, Buffer.from(content_base64, "base64")),
});

export const attachmentGet = teamOperation({
  name: "attachment_get",
  description: "Give the whole of an attachment. `GET /api/attachments/ID` gives it as a file.",
  allow: everyone,
  reach: "direct",
  effect: "reads",
  teamOf,
  input: z.object({ attachment_id }),
  output: attachedView.extend({ contentBase64: z.string() }),
  async run(context, { attachment_id }) {
    const attachment = await attachmentById(context, attachment_id);
    return { ...viewAttachment(attachment), contentBase64: attachment.base64 };
  },
});

export const attachmentRead = teamOperation({
  name: "attachment_read",
  description: "Read an attachment that is text, a page at a time.",
  allow: everyone,
  effect: "reads",
  teamOf,
  input: z.object({ attachment_id, from: z.number().int().min(0).default(0) }),
  output: attachedView.extend({ text: z.string(), nextFrom: z.number().nullable() }),
  async run(context, { attachment_id, from }) {
    const attachment = await attachmentById(context, attachment_id);
    if (attachment.media_type !== TEXT)
      throw new Refusal(
        "invalid",
        `${attachment.name} is not UTF-8 text. Get it from /api/attachments/${attachment.id}.`,
      );
    return { ...viewAttachment(attachment), ...pageOfText(textOfAttachment(attachment), from) };
  },
});
