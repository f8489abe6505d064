import { clip } from "../../core/text.ts";
import { openAsks } from "../bus/asks.ts";
import { currentContracts } from "../contracts/contracts.ts";
import { activeMembers, anyMember } from "../roster/members.ts";
import type { Scope } from "../scope.ts";
import { teammatesOf } from "./beginning.ts";
import { asksShownTo } from "./handing-over.ts";

/** What a member must not forget, however its conversation is shortened. */
export async function situationOf(scope: Scope, name: string) {
  const owed = await asksShownTo(scope, await anyMember(scope, name));
  const asked = (await openAsks(scope)).filter((ask) => ask.asker === name);
  const contracts = await currentContracts(scope)
    .where("m.hold", "is", null)
    .orderBy("c.id", "desc")
    .limit(20)
    .execute();
  return {
    teammates: teammatesOf(await activeMembers(scope), name),
    questionsForYou: owed.map(({ id, asker, text }) => ({ id, from: asker, text: clip(text, 2000) })),
    yourUnansweredQuestions: asked.map(({ id, target, topic }) => ({ id, to: target, topic })),
    contracts: contracts.map(({ id, title, version, status }) => ({ id, title, version, status })),
  };
}

export type Situation = Awaited<ReturnType<typeof situationOf>>;
