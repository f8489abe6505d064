import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { skippedView } from "../../core/folder.ts";
import { nameKey } from "../../core/text.ts";
import type { Scope } from "../kernel/context.ts";
import { everyone, owner, stepwiseOperation, teamOperation } from "../kernel/operation.ts";
import { pageInput, pageOf, readPage } from "../kernel/page.ts";
import { noteHistory } from "../teams/member-history.ts";
import { activeMember } from "../teams/members.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import type { Skill } from "./skills.ts";
import { findSkill, findSkills, noteOtherSkills, parseSkill, saveSkill, skillNamed, skillsIn } from "./skills.ts";

const skillView = z.object({
  name: z.string(),
  description: z.string(),
  path: z.string().nullable().describe("Where in the workspace it was found. Files that it mentions lie beside it."),
  members: z.array(z.string()),
});

const assignments = ({ tx, team }: Scope) =>
  tx.selectFrom("member_skills").selectAll().where("team_id", "=", team.id).orderBy("member").execute();

async function viewSkills(scope: Scope, skills: Omit<Skill, "body">[]): Promise<z.output<typeof skillView>[]> {
  const assigned = await assignments(scope);
  return skills.map(({ name, description, path }) => ({
    name,
    description,
    path,
    members: assigned.filter(({ skill }) => skill === nameKey(name)).map(({ member }) => member),
  }));
}

const viewSkill = async (scope: Scope, skill: Skill) =>
  (await viewSkills(scope, [skill]))[0] as z.output<typeof skillView>;

export const skillScan = stepwiseOperation({
  name: "skill_scan",
  description:
    "Copy in the SKILL.md files from the workspace's usual folders, and refresh earlier copies. None is assigned.",
  allow: owner,
  input: z.object({}),
  output: z.object({ found: z.array(skillView), skipped: skippedView }),
  async run(steps) {
    const workspace = workspaceFolder(steps);
    const skills = findSkills(workspace);
    await noteOtherSkills(workspace);
    return steps.change(async (scope) => {
      const found = [];
      for (const skill of skills) {
        if ((await findSkill(scope, skill.name))?.path === null)
          workspace.skip(skill.path ?? skill.name, "A skill of that name was added by hand.");
        else found.push(skill);
      }
      for (const skill of found) await saveSkill(scope, skill);
      return { found: await viewSkills(scope, found), skipped: workspace.skipped };
    });
  },
});

export const skillAdd = teamOperation({
  name: "skill_add",
  description: "Add a skill, or replace the one of the same name.",
  allow: owner,
  input: z.object({ content: field.text.describe("A SKILL.md, with name and description in its front matter.") }),
  output: skillView,
  async run(scope, { content }) {
    const skill = parseSkill(content.replaceAll("\r\n", "\n").trim(), scope.settings.limits, null);
    await saveSkill(scope, skill);
    return viewSkill(scope, skill);
  },
});

export const skillList = teamOperation({
  name: "skill_list",
  description: "List the team's skills, and who has each.",
  allow: everyone,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(skillView),
  async run(scope, input) {
    const page = await readPage(skillsIn(scope).select(["key", "name", "description", "path"]), "key", input);
    return { ...page, items: await viewSkills(scope, page.items) };
  },
});

export const skillGet = teamOperation({
  name: "skill_get",
  description: "Read a skill.",
  allow: everyone,
  reach: "turn",
  effect: "reads",
  input: z.object({ name: field.reference }),
  output: skillView.extend({ body: z.string() }),
  async run(scope, { name }) {
    const { actor } = scope;
    const skill = await skillNamed(scope, name);
    const view = await viewSkill(scope, skill);
    if (actor.role === "member" && !view.members.includes(actor.name))
      throw new Refusal("forbidden", `${skill.name} is not one of your skills.`);
    return { ...view, body: skill.body };
  },
});

export const skillAssign = teamOperation({
  name: "skill_assign",
  description:
    "Give a member a skill, or take it away. Its prompt lists the name and description, and it reads the rest when it needs to.",
  allow: owner,
  input: z.object({ name: field.reference, member_name: field.reference, assigned: z.boolean().default(true) }),
  output: skillView,
  async run(scope, { name, member_name, assigned }) {
    const { tx, team } = scope;
    const skill = await skillNamed(scope, name);
    const { name: member } = await activeMember(scope, member_name);
    const had = await tx
      .deleteFrom("member_skills")
      .where("team_id", "=", team.id)
      .where("member", "=", member)
      .where("skill", "=", skill.key)
      .returning("skill")
      .executeTakeFirst();
    if (assigned) await tx.insertInto("member_skills").values({ team_id: team.id, member, skill: skill.key }).execute();
    if (assigned === !had)
      await noteHistory(scope, member, "skills-changed", `${assigned ? "Gained" : "Lost"} the skill ${skill.name}.`);
    scope.announce("skill.updated", { name: skill.name });
    return viewSkill(scope, skill);
  },
});

export const skillRemove = teamOperation({
  name: "skill_remove",
  description: "Remove a skill from the team and its members. Its file stays.",
  allow: owner,
  input: z.object({ name: field.reference }),
  output: skillView,
  async run(scope, { name }) {
    const { tx, team } = scope;
    const skill = await skillNamed(scope, name);
    await tx.deleteFrom("member_skills").where("team_id", "=", team.id).where("skill", "=", skill.key).execute();
    await tx.deleteFrom("skills").where("team_id", "=", team.id).where("key", "=", skill.key).execute();
    scope.announce("skill.updated", { name: skill.name });
    return viewSkill(scope, skill);
  },
});
