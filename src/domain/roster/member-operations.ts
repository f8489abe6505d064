import { z } from "zod";
import type { Actor } from "../../core/actor.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { checkSize } from "../../core/limits.ts";
import { lift } from "../approvals/stops.ts";
import { everyone, owner, teamOperation } from "../operation.ts";
import type { Scope } from "../scope.ts";
import { enrol } from "./enrol.ts";
import { retire } from "./leaving.ts";
import { activeMember, anyMember, charterOf, checkModel, memberView, updateMember, viewMember } from "./members.ts";
import { type Profile, profileNamed } from "./profiles.ts";
import { workspaceChange } from "./workspace.ts";

const memberSettings = {
  role_title: field.line.optional(),
  charter: z.string().optional().describe("What the member owns and how it works. It follows the profile's persona."),
  profile: field.reference.nullish(),
  backend: field.backend.nullish(),
  model_id: field.anyModel.nullish(),
  workspace: field.text.nullish().describe("An absolute path. Default: the team's workspace."),
  permission: field.permission.nullish(),
};

/** A model may not set a permission, so it may not get one by choosing a profile either. */
const capFor = ({ team, actor }: Scope & { actor: Actor }, profile: Profile | undefined) =>
  actor.viaModel && profile?.permission === "edits" && team.permission === "safe" ? "safe" : undefined;

export const teamMemberAdd = teamOperation({
  name: "team_member_add",
  description: "Add a member. It can be sent mail at once. The Coordinator and Scribe arrive with the first one.",
  allow: owner,
  ownerArguments: ["permission"],
  input: z.object({ name: field.name, ...memberSettings }),
  output: memberView,
  async run(scope, input) {
    const profile = input.profile ? await profileNamed(scope, input.profile) : undefined;
    const member = await enrol(scope, {
      name: input.name,
      role_title: input.role_title ?? profile?.name ?? input.name,
      charter: input.charter ?? "",
      profile: profile?.key,
      backend: input.backend,
      model: input.model_id,
      permission: input.permission ?? capFor(scope, profile),
      workspace: workspaceChange(scope.settings, input.workspace),
    });
    return viewMember(member);
  },
});

export const teamMemberUpdate = teamOperation({
  name: "team_member_update",
  description: "Change a member from its next turn on. Null returns a setting to the profile's or the team's.",
  allow: owner,
  ownerArguments: ["permission"],
  input: z.object({ member_name: field.reference, ...memberSettings }),
  output: memberView,
  async run(scope, input) {
    const { name, is_system } = await activeMember(scope, input.member_name);
    if (is_system && [input.role_title, input.charter, input.profile].some((value) => value !== undefined)) {
      throw new Refusal("forbidden", `${name} is a system agent. Its role and charter are read-only.`);
    }
    checkSize(scope.settings.limits, "charter", "The charter", input.charter ?? "");
    const profile = input.profile ? await profileNamed(scope, input.profile) : undefined;
    await updateMember(scope, name)
      .set({
        name,
        role_title: input.role_title,
        charter: input.charter,
        profile: input.profile && profile?.key,
        backend: input.backend,
        model: input.model_id,
        permission: capFor(scope, profile) ?? input.permission,
        workspace: workspaceChange(scope.settings, input.workspace),
      })
      .execute();
    await lift(scope, (stop) => stop.member === name && stop.cause === "setup");
    scope.announce("member.updated", { member: name });
    const member = await anyMember(scope, name);
    checkModel(member);
    return viewMember(member);
  },
});

export const teamMemberRetire = teamOperation({
  name: "team_member_retire",
  description: "Remove a member for good. Its turn stops, its history stays, and its name is never used again.",
  allow: owner,
  input: z.object({ member_name: field.reference }),
  output: memberView,
  async run(scope, { member_name }) {
    const member = await activeMember(scope, member_name);
    if (member.is_system) throw new Refusal("forbidden", `${member.name} is a system agent and cannot be removed.`);
    await retire(scope, member.name);
    return viewMember({ ...member, retired_at: scope.now });
  },
});

export const teamMemberGetCharter = teamOperation({
  name: "team_member_get_charter",
  description: "Read what a member is told about its job: its profile's persona, then its own charter.",
  allow: everyone,
  effect: "reads",
  input: z.object({ member_name: field.reference }),
  output: z.object({ name: z.string(), content: z.string() }),
  async run(scope, { member_name }) {
    const member = await anyMember(scope, member_name);
    return { name: member.name, content: await charterOf(scope, member) };
  },
});
