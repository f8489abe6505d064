import { z } from "zod";
import { OPERATOR } from "../../core/actor.ts";
import * as field from "../../core/fields.ts";
import { storable } from "../../core/text.ts";
import { members, teamOperation } from "../kernel/operation.ts";
import { messageById } from "../messaging/message-log.ts";
import { viewMessage } from "../messaging/message-view.ts";
import { promptsFor } from "./direct-prompts.ts";

/** Small enough for a small window, in any script. */
const CHARACTERS = 3000;

export const messageRead = teamOperation({
  name: "message_read",
  description: "Read on in a message that was cut.",
  allow: members,
  reach: "turn",
  effect: "reads",
  input: z.object({ id: field.reference, read_on_from: z.number().int().min(0).default(0) }),
  output: z.object({ from: z.string(), text: z.string(), readOnFrom: z.number().nullable() }),
  async run(context, { id, read_on_from: start }) {
    const { tx, team, actor } = context;
    const prompt = await promptsFor(tx, team.id, actor.name)
      .where("id", "=", id)
      .where("guest", "is", null)
      .executeTakeFirst();
    const { from, text } = prompt
      ? { from: OPERATOR, ...prompt }
      : await viewMessage(context, await messageById(context, id));
    const end = start + CHARACTERS + Number(/[\ud800-\udbff]/.test(text.charAt(start + CHARACTERS - 1)));
    return { from, text: storable(text.slice(start, end)), readOnFrom: end < text.length ? end : null };
  },
});
