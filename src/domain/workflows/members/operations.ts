import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { iso } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { checkSize } from "../../../core/limits.ts";
import { memberEventKinds, permissions } from "../../../core/vocabulary.ts";
import { clearBlocks } from "../../approvals/blocks.ts";
import { nameNewcomer } from "../../casting/universe.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { earlierResult, idempotencyKey, onceForKey } from "../../kernel/idempotency.ts";
import { everyone, owner, stepwiseOperation, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { checkRevision, expectedRevision, nextRevision } from "../../kernel/revision.ts";
import { peerForMember } from "../../peers/peers.ts";
import { compileCharter, readCatalog, roleNamed } from "../../teams/catalog.ts";
import { historyOf, noteHistory } from "../../teams/member-history.ts";
import type { Member } from "../../teams/members.ts";
import {
  activeMember,
  anyMember,
  charterOf,
  checkModel,
  memberView,
  updateMember,
  viewMember,
} from "../../teams/members.ts";
import { type Profile, profileNamed } from "../../teams/profiles.ts";
import { workspaceChange } from "../../teams/workspace.ts";
import { createMember } from "./enrolment.ts";
import { reinstateMember, retireMember } from "./retirement.ts";
import { withStandingWorktree } from "./standing-worktree.ts";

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
const capFor = ({ team, actor }: TeamContext & { actor: Actor }, profile: Profile | undefined) =>
  actor.viaModel && permissions.indexOf(profile?.permission ?? "safe") > permissions.indexOf(team.permission)
    ? team.permission
    : undefined;

function checkEditable({ name, is_system }: Member): void {
  if (is_system) throw new Refusal("forbidden", `${name} is a system agent. Its role and charter are read-only.`);
}

async function noteRole(context: TeamContext, { name, role_title: was }: Member, title: string): Promise<void> {
  if (title !== was) await noteHistory(context, name, "re-roled", `Became ${title}, after being ${was}.`);
}

const newcomer = z.object({
  name: field.name.optional().describe("Default: the next name from the team's universe."),
  role_id: field.optionalLine.describe("A catalog role, which gives it a title and a charter."),
  peer: field.optionalLine.describe("The paired host or A2A agent that takes its turns."),
  worktree: z.boolean().optional().describe("Give it a git worktree and a branch of its own to work in."),
  ...memberSettings,
  idempotency_key: idempotencyKey,
});

async function addMember(context: TeamContext & { actor: Actor }, input: z.output<typeof newcomer>) {
  const profile = input.profile ? await profileNamed(context, input.profile) : undefined;
  const role = input.role_id ? roleNamed(readCatalog(context.settings), input.role_id) : undefined;
  const name = input.name ?? (await nameNewcomer(context, role));
  const title = input.role_title ?? role?.title ?? profile?.name ?? name;
  const newMember = {
    name,
    role_id: role?.id,
    role_title: title,
    charter: input.charter ?? (role ? compileCharter(role, name, title) : ""),
    profile: profile?.key,
    peer: input.peer && (await peerForMember(context, input.peer)).key,
    backend: input.peer ? "peer" : input.backend,
    model: input.model_id,
    permission: input.permission ?? capFor(context, profile),
    workspace: workspaceChange(context.settings, input.workspace),
  };
  return (await createMember(context, newMember, "added")).name;
}

export const teamMemberAdd = stepwiseOperation({
  name: "team_member_add",
  description: "Add a member. It can be sent mail at once. The Coordinator and Scribe arrive with the first one.",
  allow: owner,
  ownerArguments: ["permission"],
  input: newcomer,
  output: memberView,
  async run(steps, input) {
    const call = { operation: "team_member_add", input };
    const add = (workspace = input.workspace) =>
      steps.change((context) => onceForKey(context, call, () => addMember(context, { ...input, workspace })));
    const name =
      (await earlierResult<string>(steps, call)) ??
      (await (input.worktree
        ? withStandingWorktree(steps, input.name ?? input.role_id ?? "", input.workspace, add)
        : add()));
    return viewMember(await anyMember(steps, name));
  },
});

export const teamMemberUpdate = teamOperation({
  name: "team_member_update",
  description: "Change a member from its next turn on. Null returns a setting to the profile's or the team's.",
  allow: owner,
  ownerArguments: ["permission"],
  input: z.object({
    member_name: field.reference,
    ...memberSettings,
    expected_charter: z.string().optional().describe("Refuse unless its own charter is still this."),
    expected_revision: expectedRevision,
  }),
  output: memberView,
  async run(context, input) {
    const before = await activeMember(context, input.member_name);
    const { name } = before;
    checkRevision(before, input.expected_revision);
    if ([input.role_title, input.charter, input.profile].some((value) => value !== undefined)) checkEditable(before);
    const { own } = await charterOf(context, before);
    if ((input.expected_charter ?? own) !== own)
      throw new Refusal("conflict", `${name}'s charter has changed. Read it again first.`);
    if ((input.charter ?? own) !== own) await noteHistory(context, name, "charter-edited", "Its charter was edited.");
    if (input.role_title) await noteRole(context, before, input.role_title);
    checkSize(context.settings.limits, "charter", "The charter", input.charter ?? "");
    const profile = input.profile ? await profileNamed(context, input.profile) : undefined;
    await updateMember(context, name)
      .set({
        revision: nextRevision,
        role_title: input.role_title,
        charter: input.charter,
        profile: input.profile && profile?.key,
        backend: input.backend,
        model: input.model_id,
        permission: capFor(context, profile) ?? input.permission,
        workspace: workspaceChange(context.settings, input.workspace),
      })
      .execute();
    await clearBlocks(context, (block) => block.member === name && block.cause === "setup");
    context.emit("member.updated", { member: name });
    const member = await anyMember(context, name);
    checkModel(member);
    return viewMember(member);
  },
});

export const teamMemberRerole = teamOperation({
  name: "team_member_rerole",
  description: "Give a member another catalog role and that role's charter. It keeps its name, mail and memory.",
  allow: owner,
  input: z.object({
    member_name: field.reference,
    role_id: field.reference,
    role_title: field.optionalLine,
    expected_revision: expectedRevision,
  }),
  output: memberView,
  async run(context, input) {
    const member = await activeMember(context, input.member_name);
    checkEditable(member);
    checkRevision(member, input.expected_revision);
    const { name } = member;
    const role = roleNamed(readCatalog(context.settings), input.role_id);
    const title = input.role_title ?? role.title;
    await updateMember(context, name)
      .set({ role_id: role.id, role_title: title, charter: compileCharter(role, name, title), revision: nextRevision })
      .execute();
    await noteRole(context, member, title);
    context.emit("member.updated", { member: name });
    return viewMember(await anyMember(context, name));
  },
});

export const teamMemberHistory = teamOperation({
  name: "team_member_history",
  description: "How a member's place on the team has changed, newest first.",
  allow: everyone,
  effect: "reads",
  input: z.object({ member_name: field.reference, ...pageInput }),
  output: pageOf(z.object({ id: z.string(), kind: z.enum(memberEventKinds), text: z.string(), at: z.string() })),
  async run(context, input) {
    const { name } = await anyMember(context, input.member_name);
    return mapPage(await readPage(historyOf(context, name), "id", input, "desc"), (event) => ({
      ...event,
      at: iso(event.at),
    }));
  },
});

export const teamMemberRetire = teamOperation({
  name: "team_member_retire",
  description: "Remove a member. Its turn stops, its history stays, and no other member is ever given its name.",
  allow: owner,
  input: z.object({ member_name: field.reference }),
  output: memberView,
  async run(context, { member_name }) {
    const member = await activeMember(context, member_name);
    if (member.is_system) throw new Refusal("forbidden", `${member.name} is a system agent and cannot be removed.`);
    await retireMember(context, member.name);
    return viewMember({ ...member, retired_at: context.now });
  },
});

export const teamMemberReinstate = teamOperation({
  name: "team_member_reinstate",
  description: "Bring a removed member back, with its charter and memory. Its tasks and tokens do not come back.",
  allow: owner,
  // It gets back the permission that it had, which a model may not give.
  reach: "direct",
  input: z.object({ member_name: field.reference }),
  output: memberView,
  async run(context, { member_name }) {
    await reinstateMember(context, await anyMember(context, member_name));
    return viewMember(await anyMember(context, member_name));
  },
});

export const teamMemberGetCharter = teamOperation({
  name: "team_member_get_charter",
  description: "Read what a member is told about its job: its profile's persona, then its own charter.",
  allow: everyone,
  effect: "reads",
  input: z.object({ member_name: field.reference }),
  output: z.object({
    name: z.string(),
    revision: z.number().describe("The member's."),
    content: z.string(),
    own: z.string().describe("Without the persona."),
  }),
  async run(context, { member_name }) {
    const member = await anyMember(context, member_name);
    return { name: member.name, revision: member.revision, ...(await charterOf(context, member)) };
  },
});
