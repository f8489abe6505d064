import { listOf, slugify } from "../../core/text.ts";
import type { Scope } from "../kernel/context.ts";
import { pendingEntries } from "../knowledge/decisions/entries.ts";
import { submitEntry } from "../knowledge/decisions/submissions.ts";
import type { Contract } from "./contracts.ts";
import { documentOf, partiesOf } from "./contracts.ts";

/** A boundary is in every prompt, so a longer contract is pointed to instead of quoted. */
const QUOTED_CHARACTERS = 1500;

export async function fileContract(scope: Scope, contract: Contract): Promise<void> {
  const { id, version, title, topic } = contract;
  const body = JSON.stringify((await documentOf(scope, contract)).body);
  const parties = (await partiesOf(scope, contract)).map((party) => party.member);
  const handle = `contract:${id}`;
  // A later version may have another proposer, and must still replace an entry that is waiting.
  const waiting = await pendingEntries(scope).select("agent").where("handle", "=", handle).executeTakeFirst();
  await submitEntry(scope, {
    agent: waiting?.agent ?? contract.sender,
    slug: slugify(`contract ${title}`),
    handle,
    type: "architectural",
    title,
    content: `Build to contract ${id} version ${version}.${body.length > QUOTED_CHARACTERS ? " Read it with team_contracts." : `\n\n\`\`\`json\n${body}\n\`\`\``}`,
    rationale: `Proposed by ${contract.sender} and approved by ${listOf(parties)}.`,
    provenance: "run",
    topic,
    contract_id: id,
  });
}
