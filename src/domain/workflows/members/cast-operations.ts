import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { checkSize } from "../../../core/limits.ts";
import { listOf, nameKey, quote } from "../../../core/text.ts";
import { castIntents, castModes } from "../../../core/vocabulary.ts";
import type { Part } from "../../../store/tables/casting.ts";
import type { Proposal } from "../../casting/proposals.ts";
import {
  liveProposal,
  partsFor,
  proposalView,
  recasting,
  saveProposal,
  viewProposal,
} from "../../casting/proposals.ts";
import { chooseRoles } from "../../casting/role-choice.ts";
import { poolOf, universeFor } from "../../casting/universe.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { owner, ownerAndViewers, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { teamFor } from "../../kernel/team-lookup.ts";
import { changed } from "../../knowledge/revisions.ts";
import { readCatalog, roleNamed } from "../../teams/catalog.ts";
import { allMembers, checkModel, memberView, viewMember } from "../../teams/members.ts";
import { isReserved } from "../../teams/system-agents.ts";
import { teamView, viewTeam } from "../../teams/teams.ts";
import { confirmCast } from "./cast-confirmation.ts";

const intent = z
  .enum(castIntents)
  .optional()
  .describe("With members present: augment adds to them, recast replaces them.");

const castView = teamView.extend({
  proposalId: z.string(),
  confirmed: z.literal(true),
  members: z.array(memberView),
  warnings: z.array(z.string()),
  rationale: z.string().nullable(),
});

async function confirm(
  context: TeamContext & { actor: Actor },
  proposal: Proposal,
): Promise<z.output<typeof castView>> {
  await confirmCast(context, proposal);
  const { warnings, rationale } = proposal.cast;
  const members = (await allMembers(context)).map(viewMember);
  return {
    ...viewTeam(await teamFor(context, context.actor, context.team.id)),
    proposalId: proposal.id,
    confirmed: true,
    members,
    warnings,
    rationale,
  };
}

export const teamCast = stepwiseOperation({
  name: "team_cast",
  description:
    "Propose a team from a goal, a scenario, roles or the workspace. Nothing changes until it is confirmed, with confirm or later with confirm_proposal_id.",
  allow: owner,
  ownerArguments: ["permission"],
  input: z.object({
    mode: z.enum(castModes).optional().describe("Default: whichever the other arguments suggest, else analysis."),
    goal: z.string().trim().max(20_000).optional(),
    scenario_id: field.optionalLine,
    role_ids: field.list
      .optional()
      .describe("The whole team, or in free_text and analysis the roles that it must have."),
    team_size: z.number().int().min(1).max(30).optional(),
    universe: field.optionalLine,
    seed: z
      .union([z.string().max(200), z.number()])
      .optional()
      .describe("The same seed gives the same names."),
    confirm: z.boolean().optional(),
    confirm_proposal_id: field.optionalLine,
    intent,
    backend: field.backend.optional().describe("For the new members, and for choosing the roles. Default: the team's."),
    model_id: field.anyModel.optional(),
    permission: field.permission.optional(),
  }),
  output: z.union([proposalView, castView]),
  async run(steps, input) {
    const { confirm_proposal_id: id, backend, model_id, permission } = input;
    if (id) {
      return steps.change(async (context) => {
        const proposal = await liveProposal(context, id);
        const { staffing, intent } = proposal.cast;
        const chosen = changed(staffing, { backend, model_id, permission }) ?? staffing;
        return confirm(context, {
          ...proposal,
          cast: { ...proposal.cast, intent: input.intent ?? intent, staffing: chosen },
        });
      });
    }
    const catalog = readCatalog(steps.settings);
    const seed = String(input.seed ?? steps.team.key);
    const staffing = { backend, model_id, permission };
    checkModel({ backend: backend ?? steps.team.backend, model: model_id ?? null });
    // A wrong universe is refused before a model is paid.
    await universeFor(steps, catalog, seed, input.universe);
    const { mode, nominations, warnings, rationale, isFallback } = await chooseRoles(steps, catalog, input, staffing);
    return steps.change(async (context) => {
      const universe = await universeFor(context, catalog, seed, input.universe);
      if (!poolOf(catalog, universe))
        warnings.push(`The catalog has no names from ${universe}, so members are named after their roles.`);
      warnings.push(...catalog.skipped.map(({ path, reason }) => `${path} was not read: ${reason}`));
      const parts = partsFor(
        catalog,
        { universe, seed },
        nominations,
        (await allMembers(context)).map(({ name }) => name),
      );
      const proposal = await saveProposal(context, {
        mode,
        intent: input.intent ?? null,
        goal: input.goal || null,
        seed,
        universe,
        parts,
        warnings,
        rationale,
        isFallback,
        staffing,
      });
      return input.confirm ? confirm(context, proposal) : viewProposal(context, proposal);
    });
  },
});

export const castGet = teamOperation({
  name: "cast_get",
  description: "Show a casting proposal that is still open.",
  allow: ownerAndViewers,
  effect: "reads",
  input: z.object({ proposal_id: field.reference }),
  output: proposalView,
  run: async (context, { proposal_id }) => viewProposal(context, await liveProposal(context, proposal_id)),
});

const partEdit = z.strictObject({
  name: field.reference,
  new_name: field.name.optional(),
  role_title: field.line.optional(),
  charter: field.text.optional(),
});

export const castAmend = teamOperation({
  name: "cast_amend",
  description: "Change a casting proposal: drop members, add roles, or rename, retitle or recharter a member.",
  allow: owner,
  input: z.object({
    proposal_id: field.reference,
    remove: field.list.default([]).describe("Proposed members' names."),
    add_role_ids: field.list.default([]),
    edits: z.array(partEdit).max(200).default([]),
    intent,
  }),
  output: proposalView,
  async run(context, input) {
    const { id, cast } = await liveProposal(context, input.proposal_id);
    const catalog = readCatalog(context.settings);
    const roster = await allMembers(context);
    const { kept } = recasting(cast.intent === "recast" ? roster : [], cast.parts);
    const used = () => [...roster, ...cast.parts].map(({ name }) => name);
    function partNamed(name: string): Part {
      const names = cast.parts.map((part, index) => kept[index]?.name ?? part.name);
      const part = cast.parts[names.map(nameKey).indexOf(nameKey(name))];
      if (!part) throw new Refusal("not-found", `No ${quote(name)} in the proposal. It has: ${listOf(names)}.`);
      return part;
    }
    const removed = input.remove.map(partNamed);
    for (const edit of input.edits) {
      const part = partNamed(edit.name);
      if (kept[cast.parts.indexOf(part)])
        throw new Refusal("conflict", `${edit.name} is on the team already. Change it with team_member_update.`);
      const { new_name: name = part.name, role_title: roleTitle = part.roleTitle } = edit;
      if (nameKey(name) !== nameKey(part.name) && (isReserved(name) || used().map(nameKey).includes(nameKey(name)))) {
        throw new Refusal("conflict", `The name ${quote(name)} is taken.`);
      }
      const charter =
        edit.charter ?? part.charter.replace(`# ${part.name}, ${part.roleTitle}\n`, () => `# ${name}, ${roleTitle}\n`);
      checkSize(context.settings.limits, "charter", "The charter", charter);
      Object.assign(part, { name, roleTitle, charter });
    }
    const added = partsFor(
      catalog,
      cast,
      input.add_role_ids.map((roleId) => ({ role: roleNamed(catalog, roleId), reason: null })),
      used(),
    );
    const parts = [...cast.parts.filter((part) => !removed.includes(part)), ...added];
    return viewProposal(
      context,
      await saveProposal(context, { ...cast, parts, intent: input.intent ?? cast.intent }, id),
    );
  },
});
