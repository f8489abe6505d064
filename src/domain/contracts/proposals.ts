import type { MemberActor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import { newId } from "../../core/id.ts";
import { listOf, quote } from "../../core/text.ts";
import { pack } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import { postAsMember } from "../messaging/member-post.ts";
import { setTopicStatus, topicFor, topicNamed } from "../messaging/topics.ts";
import { activeMember } from "../teams/members.ts";
import { type Contract, contractById } from "./contracts.ts";
import { withdrawReminders } from "./verdicts.ts";

/** A body up to this size goes in the proposal's message, which saves each party a tool call. */
const QUOTED_BYTES = 8000;

interface Proposal {
  title: string;
  body: unknown;
  schema: unknown;
  parties: string[];
  topic: string | undefined;
  revises: Contract | undefined;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, child]) => [...(Array.isArray(value) ? [] : [key]), ...stringsIn(child)])
    : typeof value === "string"
      ? [value]
      : [];

export async function propose(context: TeamContext, actor: MemberActor, proposal: Proposal): Promise<Contract> {
  const { tx, team } = context;
  const { title, body, schema, revises } = proposal;
  const named = new Set<string>();
  for (const party of proposal.parties) named.add((await activeMember(context, party)).name);
  const parties = [...named].filter((name) => name !== actor.name);
  if (parties.length === 0) {
    throw new Refusal("invalid", "parties: must name a teammate. A proposer cannot approve its own contract.");
  }

  const id = revises?.id ?? newId("ct");
  const version = (revises?.version ?? 0) + 1;
  const json = JSON.stringify(body);
  const fits = Buffer.byteLength(json) <= Math.min(QUOTED_BYTES, context.settings.limits.message / 2);
  const heading = `Contract ${id} version ${version}, ${quote(title)}, needs a verdict from ${listOf(parties)}.`;
  const { message } = await postAsMember(
    context,
    {
      from: actor.name,
      to: null,
      wakes: parties,
      kind: "proposal",
      topic: await topicFor(context, actor, proposal.topic ?? revises?.topic),
      text: fits ? `${heading}\n\n\`\`\`json\n${json}\n\`\`\`` : `${heading} Read it with team_contracts.`,
    },
    { enclosure: [title, ...stringsIn(body), ...stringsIn(schema)].join("\n") },
  );

  if (revises) {
    await tx.updateTable("contracts").set({ version, status: "proposed" }).where("id", "=", id).execute();
    await withdrawReminders(context, revises);
  } else {
    await tx.insertInto("contracts").values({ id, team_id: team.id, version, status: "proposed" }).execute();
  }
  await tx
    .insertInto("contract_versions")
    .values({ contract_id: id, version, title, body: pack(body), body_schema: pack(schema), message_id: message.id })
    .execute();
  await tx
    .insertInto("contract_parties")
    .values(parties.map((member) => ({ contract_id: id, version, member, shown: 0 })))
    .execute();
  for (const name of new Set([message.topic, revises?.topic ?? message.topic])) {
    const topic = await topicNamed(context, name);
    if (topic.status === "agreed") await setTopicStatus(context, topic, "open");
  }
  context.emit("contract.updated", { id, version, status: "proposed" });
  return contractById(context, id);
}
