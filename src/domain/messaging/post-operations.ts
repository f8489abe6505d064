import { z } from "zod";
import { isMemberName, OPERATOR } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { nameKey } from "../../core/text.ts";
import { DEFAULT_TOPIC, messageKinds } from "../../core/vocabulary.ts";
import { mentions } from "../../store/text-match.ts";
import { everyone, members, owner, teamOperation } from "../kernel/operation.ts";
import { numericCursor, pageInput, pageOf, readPage } from "../kernel/page.ts";
import { activeMember, anyMember } from "../teams/members.ts";
import { answerAsk, openAsks } from "./asks.ts";
import { attachmentIds } from "./attachments.ts";
import { heldRepeat, parkIfForOperator, postAsMember } from "./member-post.ts";
import { findByIdempotencyKey, readAheadOfPost } from "./message-log.ts";
import { messageView, viewMessage, viewMessages } from "./message-view.ts";
import { postAsOperator } from "./operator-post.ts";
import { topicFor, topicNamed } from "./topics.ts";

const post = z.object({
  text: field.text,
  to: field.optionalLine,
  kind: z.enum(messageKinds).default("note"),
  topic: field.optionalLine,
  quiet: z.boolean().optional().describe("Wake nobody."),
  idempotency_key: field.line.optional(),
});

export const teamPost = teamOperation({
  name: "team_post",
  description:
    "Post to a team as the operator. Without `to` it wakes every project member. It reopens an escalated topic.",
  allow: owner,
  input: post.extend({ attachments: attachmentIds }),
  output: messageView,
  async run(context, { text, to, kind, topic = DEFAULT_TOPIC, quiet, attachments, idempotency_key }) {
    const [earlier] = await Promise.all([
      findByIdempotencyKey(context, OPERATOR, idempotency_key, text),
      readAheadOfPost(context, topic, to),
    ]);
    const message =
      earlier ??
      (await postAsOperator(context, {
        to: to ? (await activeMember(context, to)).name : null,
        wakes: quiet ? [] : null,
        kind,
        topic,
        text,
        attachments,
        idempotencyKey: idempotency_key,
      }));
    return viewMessage(context, message);
  },
});

export const messageTeammate = teamOperation({
  name: "message_teammate",
  description:
    "Post without waiting. Without `to` it wakes the whole team. Kind `escalation` asks the operator, and ends your turn.",
  allow: members,
  reach: "turn",
  unlisted: ["idempotency_key"],
  input: post,
  output: messageView,
  async run(context, { text, kind, quiet, idempotency_key: idempotencyKey, ...input }) {
    const from = context.actor.name;
    const earlier = await findByIdempotencyKey(context, from, idempotencyKey, text);
    if (earlier) return viewMessage(context, earlier);

    const forOperator = input.to ? nameKey(input.to) === OPERATOR : kind === "escalation";
    const to = forOperator ? OPERATOR : input.to ? (await activeMember(context, input.to)).name : null;
    if (to === from) throw new Refusal("invalid", "You cannot message yourself.");

    // Sent this way instead of with answer_teammate, an answer must not leave its asker waiting.
    const asks =
      kind === "answer" ? (await openAsks(context)).filter((ask) => ask.target === from && ask.asker === to) : [];
    if (asks[0] && asks.length === 1)
      return viewMessage(context, await answerAsk(context, asks[0], text, { idempotencyKey }));

    const topic = await topicFor(context, context.actor, input.topic);
    const draft = { from, to, wakes: quiet ? [] : null, kind, topic, text, idempotencyKey };
    const message = (await heldRepeat(context, draft)) ?? (await postAsMember(context, draft)).message;
    await parkIfForOperator(context, message);
    return viewMessage(context, message);
  },
});

export const teamFeed = teamOperation({
  name: "team_feed",
  description: "Read the team's thread, oldest first.",
  allow: everyone,
  reach: "turn",
  unlisted: ["query"],
  effect: "reads",
  input: z.object({
    topic: field.optionalLine,
    member: field.optionalLine.describe("Only messages from or to this member."),
    query: field.optionalLine.describe("Words that it must hold."),
    latest: z.boolean().optional().describe("Start at the end and page backwards."),
    ...pageInput,
  }),
  output: pageOf(messageView),
  async run(context, { topic, member, query: words, latest, cursor, limit }) {
    let query = context.tx.selectFrom("messages").selectAll().where("team_id", "=", context.team.id);
    if (topic) query = query.where("topic", "=", (await topicNamed(context, topic)).name);
    // A match would give away what a held message says.
    if (words) query = query.where("hold", "is", null).where(mentions(["text"], words));
    const request = { cursor: numericCursor(cursor), limit };
    const direction = latest ? "desc" : "asc";
    if (member) {
      const name = isMemberName(nameKey(member)) ? (await anyMember(context, member)).name : nameKey(member);
      // A page from each index holds the page of both. With "or", the whole log might be read to find a quiet member.
      const ids = [];
      for (const role of ["sender", "recipient"] as const) {
        const side = query.clearSelect().select(["id", "seq"]).where(role, "=", name);
        ids.push(
          ...(await readPage(side, "seq", { ...request, limit: limit + 1 }, direction)).items.map(({ id }) => id),
        );
      }
      query = context.tx
        .selectFrom("messages")
        .selectAll()
        .where("id", "in", ["", ...ids]);
    }
    const page = await readPage(query, "seq", request, direction);
    return { ...page, items: await viewMessages(context, context.actor, latest ? page.items.reverse() : page.items) };
  },
});
