import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import { skippedView } from "../../core/folder.ts";
import { nameKey } from "../../core/text.ts";
import type { TeamContext } from "../kernel/context.ts";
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

const assignments = ({ tx, team }: TeamContext) =>
  tx.selectFrom("member_skills").selectAll().where("team_id", "=", team.id).orderBy("member").execute();

async function viewSkills(context: TeamContext, skills: Omit<Skill, "body">[]): Promise<z.output<typeof skillView>[]> {
  const assigned = await assignments(context);
  return skills.map(({ name, description, path }) => ({
    name,
    description,
    path,
    members: assigned.filter(({ skill }) => skill === nameKey(name)).map(({ member }) => member),
  }));
}

const viewSkill = async (context: TeamContext, skill: Skill) =>
  (await viewSkills(context, [skill]))[0] as z.output<typeof skillView>;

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
    return steps.change(async (context) => {
      const found = [];
      for (const skill of skills) {
        if ((await findSkill(context, skill.name))?.path === null)
          workspace.skip(skill.path ?? skill.name, "A skill of that name was added by hand.");
        else found.push(skill);
      }
      for (const skill of found) await saveSkill(context, skill);
      return { found: await viewSkills(context, found), skipped: workspace.skipped };
    });
  },
});

export const skillAdd = teamOperation({
  name: "skill_add",
  description: "Add a skill, or replace the one of the same name.",
  allow: owner,
  input: z.object({ content: field.text.describe("A SKILL.md, with name and description in its front matter.") }),
  output: skillView.extend({
    replaced: z.boolean().describe("The team had a skill of this name."),
    warnings: z.array(z.string()),
  }),
  async run(context, { content }) {
    const skill = parseSkill(content.replaceAll("\r\n", "\n").trim(), context.settings.limits, null);
    const earlier = await findSkill(context, skill.name);
    await saveSkill(context, skill);
    const warnings = earlier
      ? [`It replaced the skill ${earlier.name}${earlier.path ? ` from ${earlier.path}` : ""}.`]
      : [];
    return { ...(await viewSkill(context, skill)), replaced: earlier !== undefined, warnings };
  },
});

export const skillList = teamOperation({
  name: "skill_list",
  description: "List the team's skills, and who has each.",
  allow: everyone,
  effect: "reads",
  input: z.object(pageInput),
  output: pageOf(skillView),
  async run(context, input) {
    const page = await readPage(skillsIn(context).select(["key", "name", "description", "path"]), "key", input);
    return { ...page, items: await viewSkills(context, page.items) };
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
  async run(context, { name }) {
    const { actor } = context;
    const skill = await skillNamed(context, name);
    const view = await viewSkill(context, skill);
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
  async run(context, { name, member_name, assigned }) {
    const { tx, team } = context;
    const skill = await skillNamed(context, name);
    const { name: member } = await activeMember(context, member_name);
    const had = await tx
      .deleteFrom("member_skills")
      .where("team_id", "=", team.id)
      .where("member", "=", member)
      .where("skill", "=", skill.key)
      .returning("skill")
      .executeTakeFirst();
    if (assigned) await tx.insertInto("member_skills").values({ team_id: team.id, member, skill: skill.key }).execute();
    if (assigned === !had)
      await noteHistory(context, member, "skills-changed", `${assigned ? "Gained" : "Lost"} the skill ${skill.name}.`);
    context.emit("skill.updated", { name: skill.name });
    return viewSkill(context, skill);
  },
});

export const skillRemove = teamOperation({
  name: "skill_remove",
  description: "Remove a skill from the team and its members. Its file stays.",
  allow: owner,
  input: z.object({ name: field.reference }),
  output: skillView,
  async run(context, { name }) {
    const { tx, team } = context;
    const skill = await skillNamed(context, name);
    await tx.deleteFrom("member_skills").where("team_id", "=", team.id).where("skill", "=", skill.key).execute();
    await tx.deleteFrom("skills").where("team_id", "=", team.id).where("key", "=", skill.key).execute();
    context.emit("skill.updated", { name: skill.name });
    return viewSkill(context, skill);
  },
});
