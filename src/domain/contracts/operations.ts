import { z } from "zod";
import * as field from "../../core/fields.ts";
import { verdicts } from "../../core/vocabulary.ts";
import { everyone, members, teamOperation } from "../kernel/operation.ts";
import { pageInput, pageOf, readPage } from "../kernel/page.ts";
import { isWithheld } from "../messaging/message-view.ts";
import { contractById, contractView, currentContracts, documentOf, updateParty, viewContract } from "./contracts.ts";
import { recordVerdict } from "./verdicts.ts";

export const decideContract = teamOperation({
  name: "decide_contract",
  description: "Give your verdict on a contract. When you reject, say what would fix it.",
  allow: members,
  reach: "turn",
  input: z.object({
    contract_id: field.reference,
    verdict: z.enum(verdicts),
    comment: z.string().optional(),
    version: field.count.optional().describe("Default: the last one that you were shown."),
  }),
  output: contractView,
  async run(context, input) {
    await recordVerdict(context, await contractById(context, input.contract_id), context.actor.name, input);
    return viewContract(context, await contractById(context, input.contract_id));
  },
});

export const teamContracts = teamOperation({
  name: "team_contracts",
  description: "List the team's contracts, or with contract_id read one in full.",
  allow: everyone,
  reach: "turn",
  effect: "notes",
  input: z.object({ contract_id: field.optionalLine, version: field.count.optional(), ...pageInput }),
  output: z.union([pageOf(contractView), contractView.extend({ body: z.unknown(), bodySchema: z.unknown() })]),
  async run(context, input) {
    const { actor } = context;
    if (!input.contract_id) {
      const page = await readPage(currentContracts(context), "c.id", input);
      const items = [];
      for (const contract of page.items) items.push(await viewContract(context, contract));
      return { ...page, items };
    }
    const contract = await contractById(context, input.contract_id, input.version);
    const view = await viewContract(context, contract);
    if (isWithheld(contract, actor)) return { ...view, body: null, bodySchema: null };
    if (actor.role === "member") await updateParty(context, contract, actor.name).set({ shown: 1 }).execute();
    return { ...view, ...(await documentOf(context, contract)) };
  },
});
