import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { checkSize } from "../../core/limits.ts";
import { verdicts } from "../../core/vocabulary.ts";
import { everyone, members, stepwiseOperation, teamOperation } from "../kernel/operation.ts";
import { pageInput, pageOf, readPage } from "../kernel/page.ts";
import { isWithheld } from "../messaging/message-view.ts";
import { contractById, contractView, currentContracts, documentOf, updateParty, viewContract } from "./contracts.ts";
import { propose } from "./proposals.ts";
import { checkAgainstSchema } from "./schema-check.ts";
import { recordVerdict } from "./verdicts.ts";

const jsonObject = z.record(z.string(), z.unknown());

export const proposeContract = stepwiseOperation({
  name: "propose_contract",
  description:
    "Propose a binding JSON document, such as an API, before anybody builds on it. Every party must approve. With contract_id it is a revision, and the verdicts start again.",
  allow: members,
  reach: "turn",
  input: z.object({
    title: field.line,
    body: z.union([jsonObject, z.array(z.unknown()), field.text]),
    parties: z.array(field.reference).min(1).max(200),
    topic: field.optionalLine,
    body_schema: jsonObject.optional().describe("JSON Schema that this and later bodies must match."),
    contract_id: field.optionalLine,
  }),
  output: contractView,
  async run(steps, { title, body, body_schema, parties, topic, contract_id }) {
    const checked = contract_id ? await contractById(steps, contract_id) : undefined;
    const schema = body_schema ?? (checked ? (await documentOf(steps, checked)).bodySchema : null);
    checkSize(
      steps.settings.limits,
      "contract",
      "The contract",
      JSON.stringify(body) + (schema ? JSON.stringify(schema) : ""),
    );
    if (schema) await checkAgainstSchema(schema, body);
    return steps.change(async (scope) => {
      const revises = contract_id ? await contractById(scope, contract_id) : undefined;
      if (revises?.version !== checked?.version) {
        throw new Refusal("conflict", `${contract_id} has just been revised by somebody else. Read it first.`);
      }
      return viewContract(scope, await propose(scope, scope.actor, { title, body, schema, parties, topic, revises }));
    });
  },
});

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
  async run(scope, input) {
    await recordVerdict(scope, await contractById(scope, input.contract_id), scope.actor.name, input);
    return viewContract(scope, await contractById(scope, input.contract_id));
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
  async run(scope, input) {
    const { actor } = scope;
    if (!input.contract_id) {
      const page = await readPage(currentContracts(scope), "c.id", input);
      const items = [];
      for (const contract of page.items) items.push(await viewContract(scope, contract));
      return { ...page, items };
    }
    const contract = await contractById(scope, input.contract_id, input.version);
    const view = await viewContract(scope, contract);
    if (isWithheld(contract, actor)) return { ...view, body: null, bodySchema: null };
    if (actor.role === "member") await updateParty(scope, contract, actor.name).set({ shown: 1 }).execute();
    return { ...view, ...(await documentOf(scope, contract)) };
  },
});
