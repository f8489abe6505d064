import { basename, dirname } from "node:path";
import { globby } from "globby";
import { z } from "zod";
import { parseWith } from "../../core/arguments.ts";
import { frontMatter } from "../../core/documents.ts";
import { Refusal } from "../../core/errors.ts";
import * as field from "../../core/fields.ts";
import type { Folder } from "../../core/folder.ts";
import type { Limits } from "../../core/limits.ts";
import { checkSize } from "../../core/limits.ts";
import { clip, listOf, nameKey, quote } from "../../core/text.ts";
import { unlessNone } from "../../store/census.ts";
import { prepared } from "../../store/prepared.ts";
import type { Row } from "../../store/tables.ts";
import type { TeamContext } from "../kernel/context.ts";

export type Skill = Omit<Row<"skills">, "team_id" | "key">;

const USUAL_FOLDERS = [
  ".agents",
  ".claude",
  ".github",
  ".squad",
  ".copilot",
  ".codex",
  ".cursor",
  ".gemini",
  ".opencode",
  ".agent",
  ".windsurf",
]
  .map((folder) => `${folder}/skills`)
  .concat("skills");

/** YAML reads `[TODO: say when]` as a list, and `Use when: testing` on a line of its own as a map. */
function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (!(value instanceof Object)) return String(value ?? "");
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${inWords(item)}`)
    .join(" ");
}

/** Skills that models write often have no front matter. The folder then gives the name, and the first prose the description. */
export function parseSkill(text: string, limits: Limits, path: string | null): Skill {
  checkSize(limits, "message", "The skill", text);
  const { fields, body } = frontMatter(text);
  const prose = body
    .split("\n")
    .find((line) => /^[^#\-|`<\s]/.test(line))
    ?.replace(/^> */, "");
  const { name, description } = parseWith(z.object({ name: field.line, description: field.text }), {
    name: inWords(fields.name) || (path ? basename(dirname(path)) : undefined),
    description: inWords(fields.description) || (path ? (prose ?? body) : undefined),
  });
  return { name, description: clip(description.replace(/\s+/g, " ").trim(), 1024), body, path };
}

const DEEPEST_FOLDER = 6;

/** Skills are grouped in folders, and some hold skills of their own. A nearer one comes first. */
function skillFiles(workspace: Folder, top: string): string[] {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    for (const name of workspace.list(folder)) {
      const path = `${folder}/${name}`;
      if (name.toLowerCase() === "skill.md") files.push(path);
      else if (name === "node_modules" || name === ".git") continue;
      else if (path.slice(top.length).split("/").length <= DEEPEST_FOLDER + 1) folders.push(path);
      else if (workspace.list(path).length > 0) workspace.skip(path, `It is more than ${DEEPEST_FOLDER} folders deep.`);
    }
  }
  return files;
}

/** A marketplace of plugins keeps skills in each plugin. */
const usualFolders = (workspace: Folder) => [
  ...USUAL_FOLDERS,
  ...["plugins", "external_plugins"].flatMap((all) => workspace.list(all).map((plugin) => `${all}/${plugin}/skills`)),
];

/** Skills elsewhere are often templates or fixtures, so their folders are only named. */
export async function noteOtherSkills(workspace: Folder): Promise<void> {
  const usual = usualFolders(workspace);
  const files = await globby("**/SKILL.md", {
    cwd: workspace.root,
    dot: true,
    deep: DEEPEST_FOLDER,
    caseSensitiveMatch: false,
    followSymbolicLinks: false,
    suppressErrors: true,
    ignore: ["**/{node_modules,.git}/**"],
  });
  const others = files.filter((path) => !usual.some((folder) => path.startsWith(`${folder}/`))).sort();
  for (const path of new Set(others.map((it) => /^.*?\bskills(?=\/)/.exec(it)?.[0] ?? it)))
    workspace.skip(path, "It is not in a usual folder for skills. Add one from there with: troupe skill add.");
}

/** Of two with one name, the one in the earlier folder counts. */
export function findSkills(workspace: Folder, folders = usualFolders(workspace)): Skill[] {
  const found = new Map<string, Skill>();
  for (const path of folders.flatMap((folder) => skillFiles(workspace, folder))) {
    const skill = workspace.read(path, (text) => parseSkill(text, workspace.limits, path));
    if (!skill) continue;
    const first = found.get(nameKey(skill.name));
    if (!first) found.set(nameKey(skill.name), skill);
    else if (first.body !== skill.body) workspace.skip(path, `${first.path} has the same name.`);
  }
  return [...found.values()];
}

export const skillsIn = ({ tx, team }: TeamContext) => tx.selectFrom("skills").where("skills.team_id", "=", team.id);

export const findSkill = (context: TeamContext, name: string) =>
  skillsIn(context).selectAll().where("key", "=", nameKey(name)).executeTakeFirst();

export async function skillNamed(context: TeamContext, name: string): Promise<Row<"skills">> {
  const skill = await findSkill(context, name);
  if (skill) return skill;
  const known = await skillsIn(context).select("name").orderBy("key").limit(50).execute();
  throw new Refusal(
    "not-found",
    `No skill ${quote(name)}. Skills: ${listOf(known.map((row) => row.name))}. skill_scan finds those in the workspace.`,
  );
}

export async function saveSkill({ tx, team, emit }: TeamContext, skill: Skill): Promise<void> {
  await tx
    .insertInto("skills")
    .values({ ...skill, team_id: team.id, key: nameKey(skill.name) })
    .onConflict((conflict) => conflict.columns(["team_id", "key"]).doUpdateSet(skill))
    .execute();
  emit("skill.updated", { name: skill.name });
}

const assigned = unlessNone(
  (db, teamId) => db.selectFrom("member_skills").selectAll().where("team_id", "=", teamId),
  prepared((db, teamId: string, member: string) =>
    db
      .selectFrom("skills")
      .innerJoin("member_skills as m", (join) =>
        join.onRef("m.team_id", "=", "skills.team_id").onRef("m.skill", "=", "skills.key"),
      )
      .select(["name", "description"])
      .where("skills.team_id", "=", teamId)
      .where("m.member", "=", member)
      .orderBy("key"),
  ),
);

export const skillsOf = ({ tx, team }: TeamContext, member: string) => assigned(tx, team.id, member);
