import { COORDINATOR, OPERATOR, SCRIBE } from "../../core/actor.ts";
import { frontMatter } from "../../core/documents.ts";
import { Refusal } from "../../core/errors.ts";
import type { Folder } from "../../core/folder.ts";
import type { Skill } from "../skills/skills.ts";
import { findSkills } from "../skills/skills.ts";
import type { ExportedFiles } from "./exported-files.ts";
import { hashOfFile } from "./exported-files.ts";
import type { InboxFile } from "./inbox-import.ts";
import { readInbox, rosterOf } from "./inbox-import.ts";
import type { FoundDecision, FoundMemory } from "./record-parser.ts";
import { readHistory, readLedger } from "./record-parser.ts";
import type { FoundMember } from "./roster-parser.ts";
import { readRoster } from "./roster-parser.ts";

export interface Squad {
  universe: string | undefined;
  /** `isOwnCharter` marks a charter that is as Troupe exported it. */
  members: (FoundMember & { charter: string; charterPath: string; isOwnCharter: boolean })[];
  decisions: (FoundDecision & { path: string })[];
  memories: (FoundMemory & { agent: string; path: string })[];
  inbox: InboxFile[];
  skills: Skill[];
  /** What is in the folder that Troupe has no use for. */
  ignored: string[];
  /** Of the charters, ledgers and histories, as they were read. */
  hashes: Map<string, string>;
}

const USED = /^(\..*|team\.md|agents|casting|decisions|decisions[-_.].*\.md|decisions\.md|identity|skills)$/i;

const markdownIn = (workspace: Folder, folder: string, pattern = /./) =>
  workspace
    .list(folder)
    .filter((file) => /\.md$/i.test(file) && pattern.test(file))
    .map((file) => `${folder}/${file}`);

/** The live ledgers come first, so that an entry which is also in an archive stays active. */
function ledgersIn(workspace: Folder): string[] {
  const paths = [
    ...markdownIn(workspace, ".squad", /^decisions/i),
    ...markdownIn(workspace, ".squad/decisions"),
    ...markdownIn(workspace, ".squad/decisions/archive"),
  ];
  return paths.sort((a, b) => Number(/archive/i.test(a)) - Number(/archive/i.test(b)));
}

/** Reads a whole `.squad/`. A file that is as Troupe exported it holds nothing that the team lacks. */
export function readSquad(workspace: Folder, present: string[], exported: ExportedFiles): Squad {
  const top = workspace.list(".squad");
  if (top.length === 0)
    throw new Refusal(
      "not-found",
      `${workspace.root} has no .squad folder to import. ${workspace.skipped[0]?.reason ?? ""}`.trim(),
    );
  const hashes = new Map<string, string>();
  function isOwnExport(path: string, text: string): boolean {
    const hash = hashOfFile(text);
    hashes.set(path, hash);
    return exported.get(path)?.includes(hash) ?? false;
  }
  const foreign = <T>(path: string, parse: (text: string) => T) =>
    workspace.read(path, (text) => (isOwnExport(path, text) ? undefined : parse(text)));
  const { members, universe, notes } = readRoster(workspace);
  const roster = rosterOf([...present, ...members.map(({ name }) => name)]);
  const memories: Squad["memories"] = [];
  const remember = (agent: string, path: string, found: FoundMemory[] = []) => {
    for (const memory of found)
      if (memory.content) memories.push({ ...memory, agent: memory.agent === OPERATOR ? OPERATOR : agent, path });
  };

  remember(COORDINATOR, ".squad/team.md", [{ type: "core_context", content: notes }]);
  for (const { name, folder } of members) {
    for (const path of folder ? markdownIn(workspace, folder, /history/i) : [])
      remember(roster(name) ?? name, path, foreign(path, readHistory));
  }
  for (const path of markdownIn(workspace, ".squad/identity")) {
    remember(
      COORDINATOR,
      path,
      foreign(path, (text) =>
        /now\.md$/i.test(path) ? [{ type: "update", content: text }] : readHistory(frontMatter(text).body),
      ),
    );
  }
  const decisions = ledgersIn(workspace).flatMap((path) => {
    const ledger = foreign(path, (text) => readLedger(text, roster));
    remember(SCRIBE, path, [{ type: "update", content: ledger?.notes ? `From ${path}:\n\n${ledger.notes}` : "" }]);
    return (ledger?.decisions ?? []).map((decision) => ({
      ...decision,
      path,
      status: /archive/i.test(path) ? ("archived" as const) : decision.status,
    }));
  });
  function charterIn(folder: string | undefined) {
    const [charterPath = ""] = folder ? markdownIn(workspace, folder, /^charter\.md$/i) : [];
    const charter = (charterPath && workspace.read(charterPath, String)) || "";
    return { charter, charterPath, isOwnCharter: isOwnExport(charterPath, charter) };
  }
  const within = (folder: string, used: RegExp) =>
    workspace
      .list(folder)
      .filter((name) => !used.test(name))
      .map((name) => `${folder}/${name}`);
  return {
    universe,
    hashes,
    members: members.map((member) => ({ ...member, ...charterIn(member.folder) })),
    decisions,
    memories,
    inbox: readInbox(workspace, roster),
    skills: findSkills(workspace, [".squad/skills", ".copilot/skills"]),
    ignored: [
      ...within(".squad", USED),
      ...within(".squad/decisions", /^(\..*|inbox|archive|.*\.md)$/i),
      ...members.flatMap(({ folder }) => (folder ? within(folder, /^(\..*|charter\.md|.*history.*\.md)$/i) : [])),
    ],
  };
}
