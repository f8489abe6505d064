import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import type { TeamContext } from "../kernel/context.ts";
import { members, teamOperation } from "../kernel/operation.ts";
import { Wait } from "../kernel/wait.ts";
import { activeMember } from "../teams/members.ts";
import { answerAsk, findAsk, openAsks, updateAsk } from "./asks.ts";
import { postAsMember } from "./member-post.ts";
import { markInline, messageById } from "./message-log.ts";
import { messageView, viewMessage } from "./message-view.ts";
import { topicFor } from "./topics.ts";
import { cycleThrough } from "./wake-rules.ts";

const askResult = z.object({
  outcome: z.enum(["answered", "timeout", "cycle", "cancelled"]),
  text: z.string(),
  questionId: z.string().describe("Your question. For a cycle, the question that you should answer first."),
});

type AskResult = z.output<typeof askResult>;

async function resultOf(context: TeamContext, questionId: string): Promise<AskResult | undefined> {
  const ask = await findAsk(context, questionId);
  if (!ask || ask.waiting) return undefined;
  if (ask.answer_id) {
    const answer = await messageById(context, ask.answer_id);
    if (ask.turn_id) await markInline(context, ask.asker, answer);
    return { outcome: "answered", text: answer.text, questionId };
  }
  if (ask.cancel_reason) return { outcome: "cancelled", text: `Cancelled: ${ask.cancel_reason}.`, questionId };
  const text = `${ask.target} did not answer in time, and the operator has been asked. Do what you can without the answer. It will wake you if it comes.`;
  return { outcome: "timeout", text, questionId };
}

export const askTeammate = teamOperation({
  name: "ask_teammate",
  description: "Ask a teammate and wait for the answer.",
  unlisted: ["topic"],
  allow: members,
  reach: "turn",
  input: z.object({ to: field.reference, question: field.text, topic: field.optionalLine }),
  output: askResult,
  async run(context, input): Promise<AskResult | Wait<AskResult>> {
    const { tx, team, actor, now } = context;
    const { name: target } = await activeMember(context, input.to);
    if (target === actor.name) throw new Refusal("invalid", "You cannot ask yourself.");

    const waits = (await openAsks(context)).filter((ask) => ask.waiting);
    const owed = cycleThrough(waits, actor.name, target);
    if (owed) {
      const { text } = await messageById(context, owed.id);
      const advice = `Not sent: ${owed.asker} is waiting for you. Answer ${owed.id} with answer_teammate first, then ask again.`;
      return { outcome: "cycle", text: `${advice} The question: ${text}`, questionId: owed.id };
    }

    const topic = await topicFor(context, actor, input.topic);
    const draft = { from: actor.name, to: target, wakes: null, kind: "question", topic, text: input.question } as const;
    const { message, outcome } = await postAsMember(context, draft);
    const { id } = message;
    if (outcome === "escalation") {
      const text =
        "Your question was stored but woke nobody: the topic is now escalated. Stop until the operator answers.";
      return { outcome: "cancelled", text, questionId: id };
    }

    const ask = { id, team_id: team.id, asker: actor.name, target, topic: message.topic };
    if (outcome === "held") {
      await tx
        .insertInto("asks")
        .values({ ...ask, status: "held", waiting: 0 })
        .execute();
      const text = "Your question is held for the operator. If it is released, the answer will wake you.";
      return { outcome: "cancelled", text, questionId: id };
    }
    await tx
      .insertInto("asks")
      .values({
        ...ask,
        status: "open",
        waiting: 1,
        turn_id: actor.turnId,
        host_id: context.hostId,
        deadline: now + team.ask_timeout,
      })
      .execute();
    return new Wait({
      on: ({ type, data }) => type === "ask.updated" && data.id === id,
      check: (later) => resultOf(later, id),
      abandon: (later) => updateAsk(later, id, { waiting: 0 }),
    });
  },
});

export const answerTeammate = teamOperation({
  name: "answer_teammate",
  description: "Answer a question that was put to you.",
  allow: members,
  reach: "turn",
  input: z.object({ question_id: field.reference, text: field.text }),
  output: messageView,
  async run(context, { question_id, text }) {
    const { name } = context.actor;
    const { id, kind, sender, recipient, topic, hold } = await messageById(context, question_id);
    if (kind !== "question" || hold !== null)
      throw new Refusal("invalid", `${id} is not a question that you were sent.`);
    if (sender === name || (recipient !== null && recipient !== name)) {
      throw new Refusal("forbidden", `That question is for ${recipient ?? "your teammates"} to answer.`);
    }

    const ask = await findAsk(context, id);
    if (!ask) {
      const { message } = await postAsMember(context, {
        from: name,
        to: sender,
        wakes: null,
        kind: "answer",
        topic,
        text,
        replyTo: id,
      });
      return viewMessage(context, message);
    }
    if (ask.status !== "open") {
      const fate = ask.cancel_reason ? `was cancelled: ${ask.cancel_reason}` : "has already been answered";
      throw new Refusal("conflict", `That question ${fate}. Use message_teammate if there is more to say.`);
    }
    return viewMessage(context, await answerAsk(context, ask, text));
  },
});
