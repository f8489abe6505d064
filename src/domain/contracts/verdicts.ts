import { Refusal } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { ContractStatus, Verdict } from "../../core/vocabulary.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { withdrawApproval } from "../approvals/inbox.ts";
import type { TeamContext } from "../kernel/context.ts";
import { noteFinished } from "../knowledge/decisions/reviews.ts";
import { wake } from "../messaging/breaker.ts";
import { recordProgress } from "../messaging/exchange-limits.ts";
import { detectInjection } from "../messaging/injection-screen.ts";
import { postAsMember } from "../messaging/member-post.ts";
import { setTopicStatus, topicNamed } from "../messaging/topics.ts";
import { fileContract } from "./agreed-decision.ts";
import { type Contract, currentContracts, partiesOf, updateParty, verdictSubject } from "./contracts.ts";

const label = ({ id, version }: Contract) => `contract ${id} version ${version}`;

export async function withdrawReminders(context: TeamContext, contract: Contract): Promise<void> {
  for (const { member } of await partiesOf(context, contract))
    await withdrawApproval(context, verdictSubject(contract, member));
}

async function conclude(context: TeamContext, contract: Contract, status: ContractStatus): Promise<void> {
  await context.tx.updateTable("contracts").set({ status }).where("id", "=", contract.id).execute();
  await withdrawReminders(context, contract);
  context.emit("contract.updated", { id: contract.id, version: contract.version, status });
}

/** The general topic goes on whatever is agreed in it, and an escalated one waits for the operator. */
async function noteAgreement(context: TeamContext, contract: Contract): Promise<void> {
  const isFirst = await context.tx
    .updateTable("contracts")
    .set({ was_agreed: 1 })
    .where("id", "=", contract.id)
    .where("was_agreed", "=", 0)
    .returning("id")
    .executeTakeFirst();
  if (isFirst) await recordProgress(context, contract.topic);
  const topic = await topicNamed(context, contract.topic);
  if (topic.key === DEFAULT_TOPIC || topic.status === "escalated") return;
  await setTopicStatus(context, topic, "agreed");
  await noteFinished(context, topic.name);
}

async function lastShown({ tx }: TeamContext, contract: Contract, member: string): Promise<number> {
  const { version } = await tx
    .selectFrom("contract_parties")
    .select((eb) => eb.fn.max("version").as("version"))
    .where("contract_id", "=", contract.id)
    .where("member", "=", member)
    .where("shown", "=", 1)
    .executeTakeFirstOrThrow();
  return version ?? 1;
}

export async function recordVerdict(
  context: TeamContext,
  contract: Contract,
  member: string,
  { verdict, comment, version }: { verdict: Verdict; comment?: string; version?: number },
): Promise<void> {
  const { id, topic, sender: proposer } = contract;
  const parties = await partiesOf(context, contract);
  const own = parties.find((party) => party.member === member);
  if (!own) {
    const why = member === proposer ? "You proposed it" : "You are not a party to it";
    throw new Refusal("forbidden", `${why}, so ${label(contract)} takes no verdict from you.`);
  }
  if (contract.hold) throw new Refusal("conflict", `The operator has not released ${label(contract)}.`);
  const judged = version ?? (await lastShown(context, contract, member));
  if (judged !== contract.version) {
    const advice = `Read it with team_contracts(contract_id), then decide again.`;
    throw new Refusal(
      "conflict",
      `Your verdict is on version ${judged}, but ${id} is at version ${contract.version}. ${advice}`,
    );
  }
  if (own.verdict === verdict) return;
  if (own.verdict && contract.status !== "proposed") {
    throw new Refusal("conflict", `${id} is ${contract.status}. To change that, propose a revision.`);
  }

  // A suspicious comment travels alone, so that holding it does not hold up the verdict.
  const suspicious = comment && detectInjection(comment) ? comment : undefined;
  const remark = (!suspicious && comment) || null;
  await updateParty(context, contract, member).set({ verdict, comment: remark }).execute();
  await withdrawApproval(context, verdictSubject(contract, member));

  const open = contract.status === "proposed";
  const agreed =
    open && verdict === "approve" && parties.every((party) => party === own || party.verdict === "approve");
  const draft = { from: member, to: null, kind: "decision", topic, replyTo: contract.message_id } as const;
  const text = `I ${verdict} ${label(contract)}.${remark ? ` ${remark}` : ""}`;
  const wakes = verdict === "reject" ? [proposer] : [];
  await postAsMember(context, { ...draft, wakes, text }, { alwaysStored: true });
  if (suspicious)
    await postAsMember(context, { ...draft, wakes: [proposer], text: suspicious }, { alwaysStored: true });

  if (agreed) {
    await conclude(context, contract, "agreed");
    await noteAgreement(context, contract);
    const text = `Agreed: ${label(contract)}, ${quote(contract.title)}. It is now the source of truth.`;
    await wake(context, proposer, "member", { to: null, kind: "decision", topic, replyTo: contract.message_id, text });
    await fileContract(context, contract);
  } else if (open && verdict === "reject") {
    await conclude(context, contract, "rejected");
  } else {
    context.emit("contract.updated", { id, version: contract.version, status: contract.status });
  }
}

/** A verdict that can never come is not a yes, so the proposer must name the parties again. */
export async function rejectForRemoval(context: TeamContext, member: string): Promise<void> {
  for (const contract of await currentContracts(context).where("c.status", "=", "proposed").execute()) {
    const parties = await partiesOf(context, contract);
    if (!parties.some((party) => party.member === member && party.verdict === null)) continue;
    await conclude(context, contract, "rejected");
    const text = `${member} was removed before deciding ${label(contract)}, so it cannot be agreed. Revise it with other parties if it is still needed.`;
    await wake(context, contract.sender, "operator", { to: null, topic: contract.topic, text });
  }
}

export async function rejectDiscardedProposal(context: TeamContext, messageId: string): Promise<void> {
  const contract = await currentContracts(context).where("v.message_id", "=", messageId).executeTakeFirst();
  if (contract) await conclude(context, contract, "rejected");
}
