import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { checkSize } from "../../../core/limits.ts";
import { contractById, contractView, documentOf, viewContract } from "../../contracts/contracts.ts";
import { propose } from "../../contracts/proposals.ts";
import { checkAgainstSchema } from "../../contracts/schema-check.ts";
import { members, stepwiseOperation } from "../../kernel/operation.ts";
import { clearRemindersToRevise } from "../reminders.ts";
import { flagNodesBuiltOn } from "./outdated-tasks.ts";

const jsonObject = z.record(z.string(), z.unknown());

export const proposeContract = stepwiseOperation({
  name: "propose_contract",
  description:
    "Propose a binding document, such as an API, which every party must approve. With contract_id it is a revision.",
  unlisted: ["topic"],
  allow: members,
  reach: "turn",
  input: z.object({
    title: field.line,
    body: z.union([jsonObject, z.array(z.unknown()), field.text]),
    parties: z.array(field.reference).min(1).max(200),
    topic: field.optionalLine,
    body_schema: jsonObject.optional().describe("A JSON Schema for this and later bodies."),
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
    return steps.change(async (context) => {
      const revises = contract_id ? await contractById(context, contract_id) : undefined;
      if (revises?.version !== checked?.version) {
        throw new Refusal("conflict", `${contract_id} has just been revised by somebody else. Read it first.`);
      }
      const contract = await propose(context, context.actor, { title, body, schema, parties, topic, revises });
      if (revises) await flagNodesBuiltOn(context, contract.id, contract.version);
      if (revises?.status === "rejected") await clearRemindersToRevise(context, contract.id);
      return viewContract(context, contract);
    });
  },
});
