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
import { parkIfForOperator, send } from "./member-post.ts";
import { earlierTry } from "./message-log.ts";
import { messageView, viewMessage, viewMessages } from "./message-view.ts";
import { postAsOperator } from "./operator-post.ts";
import { topicFor, topicNamed } from "./topics.ts";

const post = z.object({
  text: field.text,
  to: field.optionalLine,
  kind: z.enum(messageKinds).default("note"),
  topic: field.optionalLine,
  quiet: z.boolean().optional().describe("Wake nobody; it is read with their next turn."),
  idempotency_key: field.line.optional(),
});

export const teamPost = teamOperation({
  name: "team_post",
  description:
    "Post to a team as the operator. Without `to` it wakes every project member. It reopens an escalated topic.",
  allow: owner,
  input: post,
  output: messageView,
  async run(scope, { text, to, kind, topic = DEFAULT_TOPIC, quiet, idempotency_key }) {
    const message =
      (await earlierTry(scope, OPERATOR, idempotency_key, text)) ??
      (await postAsOperator(scope, {
        to: to ? (await activeMember(scope, to)).name : null,
        wakes: quiet ? [] : null,
        kind,
        topic,
        text,
        idempotencyKey: idempotency_key,
      }));
    return viewMessage(scope, message);
  },
});

export const messageTeammate = teamOperation({
  name: "message_teammate",
  description:
    "Post without waiting. Without `to` it wakes the whole team, which is costly. Kind `escalation` asks the operator.",
  allow: members,
  reach: "turn",
  input: post,
  output: messageView,
  async run(scope, { text, kind, quiet, idempotency_key: idempotencyKey, ...input }) {
    const from = scope.actor.name;
    const earlier = await earlierTry(scope, from, idempotencyKey, text);
    if (earlier) return viewMessage(scope, earlier);

    const forOperator = input.to ? nameKey(input.to) === OPERATOR : kind === "escalation";
    const to = forOperator ? OPERATOR : input.to ? (await activeMember(scope, input.to)).name : null;
    if (to === from) throw new Refusal("invalid", "You cannot message yourself.");

    // Sent this way instead of with answer_teammate, an answer must not leave its asker waiting.
    const asks =
      kind === "answer" ? (await openAsks(scope)).filter((ask) => ask.target === from && ask.asker === to) : [];
    if (asks[0] && asks.length === 1)
      return viewMessage(scope, await answerAsk(scope, asks[0], text, { idempotencyKey }));

    const topic = await topicFor(scope, scope.actor, input.topic);
    const { message } = await send(scope, { from, to, wakes: quiet ? [] : null, kind, topic, text, idempotencyKey });
    await parkIfForOperator(scope, message);
    return viewMessage(scope, message);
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
  async run(scope, { topic, member, query: words, latest, cursor, limit }) {
    let query = scope.tx.selectFrom("messages").selectAll().where("team_id", "=", scope.team.id);
    if (topic) query = query.where("topic", "=", (await topicNamed(scope, topic)).name);
    // A match would give away what a held message says.
    if (words) query = query.where("hold", "is", null).where(mentions(["text"], words));
    const request = { cursor: numericCursor(cursor), limit };
    const direction = latest ? "desc" : "asc";
    if (member) {
      const name = isMemberName(nameKey(member)) ? (await anyMember(scope, member)).name : nameKey(member);
      // A page from each index holds the page of both. With "or", the whole log might be read to find a quiet member.
      const ids = [];
      for (const role of ["sender", "recipient"] as const) {
        const side = query.clearSelect().select(["id", "seq"]).where(role, "=", name);
        ids.push(
          ...(await readPage(side, "seq", { ...request, limit: limit + 1 }, direction)).items.map(({ id }) => id),
        );
      }
      query = scope.tx
        .selectFrom("messages")
        .selectAll()
        .where("id", "in", ["", ...ids]);
    }
    const page = await readPage(query, "seq", request, direction);
    return { ...page, items: await viewMessages(scope, scope.actor, latest ? page.items.reverse() : page.items) };
  },
});
