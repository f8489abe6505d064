import { Refusal } from "../../core/errors.ts";
import { nameKey, quote } from "../../core/text.ts";
import type { ContractStatus, Verdict } from "../../core/vocabulary.ts";
import { DEFAULT_TOPIC } from "../../core/vocabulary.ts";
import { withdraw } from "../approvals/inbox.ts";
import type { Scope } from "../kernel/context.ts";
import { noteFinished } from "../knowledge/decisions/reviews.ts";
import { recordProgress } from "../messaging/exchange-limits.ts";
import { screen } from "../messaging/injection-screen.ts";
import { send } from "../messaging/member-post.ts";
import { notify } from "../messaging/message-log.ts";
import { fileContract } from "./agreed-decision.ts";
import { type Contract, currentContracts, partiesOf, updateParty, verdictSubject } from "./contracts.ts";

const label = ({ id, version }: Contract) => `contract ${id} version ${version}`;

export async function withdrawReminders(scope: Scope, contract: Contract): Promise<void> {
  for (const { member } of await partiesOf(scope, contract)) await withdraw(scope, verdictSubject(contract, member));
}

async function conclude(scope: Scope, contract: Contract, status: ContractStatus): Promise<void> {
  await scope.tx.updateTable("contracts").set({ status }).where("id", "=", contract.id).execute();
  await withdrawReminders(scope, contract);
  scope.announce("contract.updated", { id: contract.id, version: contract.version, status });
}

async function lastShown({ tx }: Scope, contract: Contract, member: string): Promise<number> {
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
  scope: Scope,
  contract: Contract,
  member: string,
  { verdict, comment, version }: { verdict: Verdict; comment?: string; version?: number },
): Promise<void> {
  const { id, topic, sender: proposer } = contract;
  const parties = await partiesOf(scope, contract);
  const own = parties.find((party) => party.member === member);
  if (!own) {
    const why = member === proposer ? "You proposed it" : "You are not a party to it";
    throw new Refusal("forbidden", `${why}, so ${label(contract)} takes no verdict from you.`);
  }
  if (contract.hold) throw new Refusal("conflict", `The operator has not released ${label(contract)}.`);
  const judged = version ?? (await lastShown(scope, contract, member));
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
  const suspicious = comment && screen(comment) ? comment : undefined;
  const remark = (!suspicious && comment) || null;
  await updateParty(scope, contract, member).set({ verdict, comment: remark }).execute();
  await withdraw(scope, verdictSubject(contract, member));

  const open = contract.status === "proposed";
  const agreed =
    open && verdict === "approve" && parties.every((party) => party === own || party.verdict === "approve");
  const draft = { from: member, to: null, kind: "decision", topic, replyTo: contract.message_id } as const;
  const text = `I ${verdict} ${label(contract)}.${remark ? ` ${remark}` : ""}`;
  const wakes = verdict === "reject" ? [proposer] : [];
  await send(scope, { ...draft, wakes, text }, { alwaysStored: true });
  if (suspicious) await send(scope, { ...draft, wakes: [proposer], text: suspicious }, { alwaysStored: true });

  if (agreed) {
    await conclude(scope, contract, "agreed");
    await recordProgress(scope, topic, { agreed: nameKey(topic) !== DEFAULT_TOPIC });
    const text = `Agreed: ${label(contract)}, ${quote(contract.title)}. It is now the source of truth.`;
    await notify(scope, { kind: "decision", topic, wakes: [proposer], replyTo: contract.message_id, text });
    await fileContract(scope, contract);
    if (nameKey(topic) !== DEFAULT_TOPIC) await noteFinished(scope, topic);
  } else if (open && verdict === "reject") {
    await conclude(scope, contract, "rejected");
  } else {
    scope.announce("contract.updated", { id, version: contract.version, status: contract.status });
  }
}

/** A verdict that can never come is not a yes, so the proposer must name the parties again. */
export async function rejectForRemoval(scope: Scope, member: string): Promise<void> {
  for (const contract of await currentContracts(scope).where("c.status", "=", "proposed").execute()) {
    const parties = await partiesOf(scope, contract);
    if (!parties.some((party) => party.member === member && party.verdict === null)) continue;
    await conclude(scope, contract, "rejected");
    const text = `${member} was removed before deciding ${label(contract)}, so it cannot be agreed. Revise it with other parties if it is still needed.`;
    await notify(scope, { topic: contract.topic, wakes: [contract.sender], text });
  }
}

export async function rejectDiscardedProposal(scope: Scope, messageId: string): Promise<void> {
  const contract = await currentContracts(scope).where("v.message_id", "=", messageId).executeTakeFirst();
  if (contract) await conclude(scope, contract, "rejected");
}
