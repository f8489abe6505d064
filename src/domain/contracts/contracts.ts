import { z } from "zod";
import type { Actor } from "../../core/actor.ts";
import { iso } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { contractStatuses, verdicts } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import { isWithheld, WITHHELD } from "../messaging/message-view.ts";

/** Every version of the team's contracts, without the bodies. */
const versions = ({ tx, team }: TeamContext) =>
  tx
    .selectFrom("contracts as c")
    .innerJoin("contract_versions as v", "v.contract_id", "c.id")
    .innerJoin("messages as m", "m.id", "v.message_id")
    .select(["c.id", "c.status", "c.version as latest", "v.version", "v.title", "v.message_id"])
    .select(["m.sender", "m.topic", "m.hold", "m.created_at"])
    .where("c.team_id", "=", team.id);

export const currentContracts = (context: TeamContext) => versions(context).whereRef("v.version", "=", "c.version");

export type Contract = Awaited<ReturnType<ReturnType<typeof versions>["executeTakeFirstOrThrow"]>>;

export async function contractById(context: TeamContext, id: string, version?: number): Promise<Contract> {
  const current = await currentContracts(context).where("c.id", "=", id).executeTakeFirst();
  if (!current) throw new Refusal("not-found", `No contract ${quote(id)} in ${context.team.name}. See team_contracts.`);
  if (version === undefined) return current;
  const earlier = await versions(context).where("c.id", "=", id).where("v.version", "=", version).executeTakeFirst();
  if (!earlier) throw new Refusal("not-found", `${id} has no version ${version}. The latest is ${current.version}.`);
  return earlier;
}

export const partiesOf = ({ tx }: TeamContext, { id, version }: Contract) =>
  tx
    .selectFrom("contract_parties")
    .selectAll()
    .where("contract_id", "=", id)
    .where("version", "=", version)
    .orderBy("member")
    .execute();

/** A row for each party that has yet to decide an open contract. */
export const missingVerdicts = (context: TeamContext) =>
  currentContracts(context)
    .innerJoin("contract_parties as p", (join) =>
      join.onRef("p.contract_id", "=", "c.id").onRef("p.version", "=", "c.version"),
    )
    .select("p.member")
    .where("c.status", "=", "proposed")
    .where("m.hold", "is", null)
    .where("p.verdict", "is", null)
    .orderBy("c.id")
    .orderBy("p.member")
    .execute();

export const updateParty = ({ tx }: TeamContext, { id, version }: Contract, member: string) =>
  tx
    .updateTable("contract_parties")
    .where("contract_id", "=", id)
    .where("version", "=", version)
    .where("member", "=", member);

export async function documentOf({ tx }: TeamContext, { id, version }: Contract) {
  const { body, body_schema } = await tx
    .selectFrom("contract_versions")
    .select(["body", "body_schema"])
    .where("contract_id", "=", id)
    .where("version", "=", version)
    .executeTakeFirstOrThrow();
  return { body: unpack(body), bodySchema: unpack(body_schema) };
}

/** A verdict with no version is taken to be on the last one that its author was shown. */
export async function noteProposalsShown({ tx }: TeamContext, member: string, messageIds: string[]): Promise<void> {
  if (messageIds.length === 0) return;
  await tx
    .updateTable("contract_parties")
    .set({ shown: 1 })
    .where("member", "=", member)
    .where(({ eb, refTuple, selectFrom }) =>
      eb(
        refTuple("contract_id", "version"),
        "in",
        selectFrom("contract_versions")
          .select(["contract_id", "version"])
          .where("message_id", "in", messageIds)
          .$asTuple("contract_id", "version"),
      ),
    )
    .execute();
}

/** The inbox subject, and the nudge, for one party's missing verdict on one version. */
export const verdictSubject = ({ id, version }: Contract, member: string) => `contract:${id}:${version}:${member}`;

export const contractView = z.object({
  id: z.string(),
  title: z.string(),
  version: z.number(),
  latestVersion: z.number(),
  status: z.enum(contractStatuses).describe("Of the latest version."),
  topic: z.string(),
  proposer: z.string(),
  parties: z.array(z.string()),
  verdicts: z.array(z.object({ member: z.string(), verdict: z.enum(verdicts), comment: z.string().nullable() })),
  held: z.boolean(),
  proposedAt: z.string(),
});

export async function viewContract(
  context: TeamContext & { actor: Actor },
  contract: Contract,
): Promise<z.output<typeof contractView>> {
  const parties = await partiesOf(context, contract);
  return {
    id: contract.id,
    title: isWithheld(contract, context.actor) ? WITHHELD : contract.title,
    version: contract.version,
    latestVersion: contract.latest,
    status: contract.status,
    topic: contract.topic,
    proposer: contract.sender,
    parties: parties.map((party) => party.member),
    verdicts: parties.flatMap(({ member, verdict, comment }) => (verdict ? [{ member, verdict, comment }] : [])),
    held: contract.hold !== null,
    proposedAt: iso(contract.created_at),
  };
}
