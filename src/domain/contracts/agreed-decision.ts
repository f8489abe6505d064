import { listOf, slugify } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";
import { pendingEntries } from "../knowledge/decisions/entries.ts";
import { submitEntry } from "../knowledge/decisions/submissions.ts";
import type { Contract } from "./contracts.ts";
import { documentOf, partiesOf } from "./contracts.ts";

/** A boundary is in every prompt, so a longer contract is pointed to instead of quoted. */
const QUOTED_CHARACTERS = 1500;

export async function fileContract(context: TeamContext, contract: Contract): Promise<void> {
  const { id, version, title, topic } = contract;
  const body = JSON.stringify((await documentOf(context, contract)).body);
  const parties = (await partiesOf(context, contract)).map((party) => party.member);
  const handle = `contract:${id}`;
  // A later version may have another proposer, and must still replace an entry that is waiting.
  const waiting = await pendingEntries(context).select("agent").where("handle", "=", handle).executeTakeFirst();
  await submitEntry(context, {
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
