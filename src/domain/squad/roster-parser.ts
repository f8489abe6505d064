import type { Folder } from "../../core/folder.ts";
import { clip, nameKey, parseJson } from "../../core/text.ts";
import { plainText, sectionsOf } from "./markdown.ts";

export interface FoundMember {
  name: string;
  roleTitle?: string;
  isRetired: boolean;
  /** The file that names it. */
  source: string;
  /** Where its charter and history are. */
  folder?: string;
}

const RETIRED = /retired|alumni|inactive|removed|former|departed/i;

/** Tables of those who are not the team's own agents. */
const OTHERS = /coordinator|coding agent|copilot|human/i;

const nameIn = (cell: string) =>
  plainText(cell)
    .replace(/\s*\(.*/, "")
    .replace(/^[^\p{L}\p{N}@]+/u, "");

/** The members in `team.md`, and what else the file says of the project. */
function readTeamFile(text: string, source: string): { members: FoundMember[]; notes: string } {
  const members: FoundMember[] = [];
  const notes: string[] = [];
  for (const { level, heading, line, blocks } of sectionsOf(text)) {
    const isOthers =
      level > 1 && OTHERS.test(heading) && !/members|roster/i.test(heading.replace(/human members/i, ""));
    const rest = blocks.filter(({ kind, rows }) => {
      const [head = [], ...cells] = rows.map((row) => row.map(plainText));
      const column = (pattern: RegExp) => head.findIndex((name) => pattern.test(name));
      const [name, role, status] = [
        column(/^((cast|agent|member) )?name$|^(agent|member)$/i),
        column(/^(role|title)/i),
        column(/^status/i),
      ];
      if (isOthers || name < 0 || (role < 0 && column(/^charter/i) < 0)) return kind !== "rule";
      for (const row of cells) {
        const isRetired = RETIRED.test(`${row[status] ?? ""} ${heading}`);
        const member = {
          name: nameIn(row[name] ?? ""),
          roleTitle: clip(row[role] ?? "", 200) || undefined,
          isRetired,
          source,
        };
        if (member.name && !member.name.startsWith("@")) members.push(member);
      }
      return false;
    });
    if (rest.length > 0) notes.push([line, ...rest.map((block) => block.source)].join("\n").trim());
  }
  return { members, notes: notes.join("\n\n") };
}

function readRegistry(text: string, source: string): { members: FoundMember[]; universe: string | undefined } {
  const registry = Object(parseJson(text, "It"));
  const words = (value: unknown) => (typeof value === "string" && clip(plainText(value), 200)) || undefined;
  const agents = Object.entries(Object(registry.agents ?? registry)).flatMap(([key, value]) => {
    const agent = Object(value);
    const name =
      words(agent.persistent_name ?? agent.persistentName ?? agent.name) ??
      (agent.status && !/^\d+$/.test(key) ? key : undefined);
    return name
      ? [
          {
            name,
            source,
            roleTitle: words(agent.role),
            isRetired: RETIRED.test(String(agent.status)),
            universe: words(agent.universe),
          },
        ]
      : [];
  });
  const themed = agents.find(
    ({ name, isRetired, universe }) => universe && !isRetired && !/^(scribe|ralph)$/i.test(name),
  );
  return { members: agents, universe: words(registry.universe) ?? themed?.universe };
}

/** A name as it is spelled in a folder's or a file's name. */
export const folderKey = (name: string) => nameKey(name).replace(/[\s+_.-]+/g, "-");

/**
 * Everybody that the folder names. `team.md` says who is active; without it, the registry and the agents' folders do.
 * Ralph watches Squad's own work queue, which the host does here, so only the name is kept.
 */
export function readRoster(workspace: Folder) {
  const team = workspace.read(".squad/team.md", (text) => readTeamFile(text, ".squad/team.md"));
  const registry = workspace.read(".squad/casting/registry.json", (text) =>
    readRegistry(text, ".squad/casting/registry.json"),
  );
  const listed = team?.members ?? [];
  const members = new Map<string, FoundMember>();
  function note(member: FoundMember): void {
    const isRetired =
      member.isRetired || /^ralph$/i.test(member.name) || (listed.length > 0 && !listed.includes(member));
    const known = members.get(folderKey(member.name)) ?? { ...member, isRetired };
    members.set(folderKey(member.name), {
      ...known,
      roleTitle: known.roleTitle ?? member.roleTitle,
      folder: known.folder ?? member.folder,
    });
  }
  for (const member of [...listed, ...(registry?.members ?? [])]) note(member);
  for (const parent of [".squad/agents", ".squad/agents/_alumni"]) {
    for (const name of workspace.list(parent)) {
      const folder = `${parent}/${name}`;
      if (name === "_alumni" || workspace.list(folder).length === 0) continue;
      // A folder may be named after the role, with the member's name in the charter's title.
      const title = members.has(folderKey(name))
        ? undefined
        : workspace.read(`${folder}/charter.md`, (text) => sectionsOf(text)[1]?.heading);
      const owner = members.get(folderKey(title?.split(/ [–—-] |[,:(]/)[0] ?? ""));
      const spelled =
        owner && !owner.folder
          ? owner.name
          : name.replaceAll("+", " ").replace(/^\p{L}/u, (letter) => letter.toUpperCase());
      note({ name: spelled, isRetired: parent.endsWith("_alumni"), source: folder, folder });
    }
  }
  return { members: [...members.values()], universe: registry?.universe, notes: team?.notes ?? "" };
}
