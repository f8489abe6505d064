import { iso, isoOrNull } from "../../core/clock.ts";
import { withFrontMatter } from "../../core/documents.ts";
import { unlessRefused } from "../../core/errors.ts";
import type { Folder } from "../../core/folder.ts";
import { groupBy } from "../../core/lists.ts";
import { parseJson } from "../../core/text.ts";
import type { MemoryType } from "../../core/vocabulary.ts";
import { memoryTypes } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Page, PageRequest } from "../kernel/page.ts";
import { readPage } from "../kernel/page.ts";
import { whyNotBoundary } from "../knowledge/context/eligibility.ts";
import { pendingEntries } from "../knowledge/decisions/entries.ts";
import type { Decision } from "../knowledge/decisions/ledger.ts";
import { decisionsOf } from "../knowledge/decisions/ledger.ts";
import type { Memory } from "../knowledge/memory/memories.ts";
import { filtered, tagsOf } from "../knowledge/memory/memories.ts";
import { findNamespace, sharedNamespace } from "../knowledge/recall/namespaces.ts";
import { openWorkSession } from "../knowledge/work-sessions/work-sessions.ts";
import { confirmedCasts } from "../teams/cast-history.ts";
import type { Member } from "../teams/members.ts";
import { allMembers, charterOf, folderOf } from "../teams/members.ts";
import { marked, spellControls, WHY } from "./record-marks.ts";

// The mirror's text. It holds no time of its own making, so the same records always give the same bytes.

const cell = (text: string) => text.replace(/[\\|]/g, "\\$&");
const page = (...parts: (string | string[])[]) => `${parts.flat().join("\n\n")}\n`;
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

function teamPage({ team }: TeamContext, members: Member[]): string {
  const row = (member: Member) =>
    `| ${member.name} | ${cell(member.role_title)} | \`${folderOf(member)}/charter.md\` | ${member.retired_at === null ? "Active" : "Retired"} |`;
  return page(
    `# ${team.name}`,
    "## Members",
    ["| Name | Role | Charter | Status |", "| --- | --- | --- | --- |", ...members.map(row)].join("\n"),
  );
}

function registry({ team }: TeamContext, members: Member[]): string {
  const agents = members.map(({ key, name, role_title: role, created_at, retired_at }) => [
    key,
    {
      persistent_name: name,
      role,
      universe: team.universe,
      status: retired_at === null ? "active" : "retired",
      created_at: iso(created_at),
    },
  ]);
  return json({ agents: Object.fromEntries(agents) });
}

export const CASTING_HISTORY = ".squad/casting/history.json";

/** Squad keeps its own history in the same file. That stays, and the team's casts are added to it. */
async function castingHistory(context: TeamContext, present: string | undefined): Promise<string> {
  const casts = (await confirmedCasts(context)).map(({ id, plan, confirmed_at }) => {
    const { universe, mode, intent, parts } = unpack(plan);
    const members = parts.map(({ name, roleId }) => ({ name, role: roleId }));
    return { id, universe, mode, intent: intent ?? "new", members, confirmed_at: isoOrNull(confirmed_at) };
  });
  const earlier = unlessRefused(() => parseJson(present ?? "", "It"));
  if (!present || !(earlier instanceof Object)) return json({ casts });
  if (casts.length === 0) return present;
  const kept: Record<string, unknown> = Array.isArray(earlier) ? { earlier } : { ...earlier };
  const others = [kept.casts ?? []].flat().filter((cast) => !casts.some(({ id }) => id === Object(cast).id));
  return json({ ...kept, casts: [...others, ...casts] });
}

function decisionEntry({
  id,
  agent,
  type,
  title,
  content,
  rationale,
  status,
  trust,
  superseded_by,
  created_at,
}: Decision): string {
  const date = iso(created_at);
  const standing = [superseded_by ? `superseded by ${superseded_by}` : status, trust].join(", ");
  const byline = `**By:** ${agent} · **Type:** ${type} · **Status:** ${standing}`;
  const text = `### ${date.slice(0, 10)}: ${title}\n\n${byline}\n\n${content}${rationale ? WHY + rationale : ""}`;
  const whys = content.replaceAll("\r\n", "\n").split(WHY).length - 1;
  return marked({ id, agent, type, title, status, date, whys, supersededBy: superseded_by ?? undefined }, text);
}

function memoryEntry(memory: Memory): string {
  const { id, agent, type, scope, kind, importance, content, created_at } = memory;
  const labels = { scope, kind: kind ?? undefined, importance, tags: tagsOf(memory) };
  return marked({ id, agent, type, date: iso(created_at), ...labels }, content);
}

/** Reads and renders a page at a time, so that a large ledger does not hold the host up. */
async function renderAll<Kept>(read: (page: PageRequest) => Promise<Page<Kept>>, render: (record: Kept) => string) {
  const entries: (Kept & { entry: string })[] = [];
  let cursor: string | undefined;
  do {
    const { items, nextCursor } = await read({ cursor, limit: 500 });
    for (const record of items) entries.push({ ...record, entry: render(record) });
    cursor = nextCursor ?? undefined;
  } while (cursor);
  return entries;
}

const entriesIn = (records: { entry: string }[]) => records.map(({ entry }) => entry);

const headings: Record<MemoryType, string> = {
  core_context: "Core Context",
  learning: "Learnings",
  pattern: "Patterns",
  update: "Updates",
};

function historyPage(title: string, memories: (Memory & { entry: string })[] = []): string {
  const byType = groupBy(memories, ({ type }) => type);
  const shown = memoryTypes.filter((type) => byType.has(type) || type === "learning");
  return page(
    `# ${title}: history`,
    ...shown.map((type) => [`## ${headings[type]}`, ...entriesIn(byType.get(type) ?? [])]),
  );
}

/** Every file of the mirror, by its path in the workspace. Private, held and archived memory stays out. */
export async function renderMirror(context: TeamContext, workspace: Folder): Promise<Map<string, string>> {
  const members = await allMembers(context);
  const decisions = await renderAll((request) => readPage(decisionsOf(context), "id", request), decisionEntry);
  const namespace = await findNamespace(context, sharedNamespace(context));
  const shared = namespace && (await filtered(context, namespace, {})).selectAll();
  const memories = shared ? await renderAll((request) => readPage(shared, "id", request), memoryEntry) : [];
  const patterns = memories.filter(({ type, trust }) => type === "pattern" && trust === "approved");
  const boundaries = decisions.filter((decision) => !whyNotBoundary(decision));
  const history = workspace.attempt(CASTING_HISTORY, () => workspace.text(CASTING_HISTORY));

  const files = new Map([
    [".squad/team.md", teamPage(context, members)],
    [".squad/casting/registry.json", registry(context, members)],
    [CASTING_HISTORY, await castingHistory(context, history)],
    [".squad/decisions.md", page("# Decisions", entriesIn(decisions))],
    [".agentweaver/context/boundaries.md", page("# Boundaries", entriesIn(boundaries))],
    [".agentweaver/context/patterns.md", page("# Patterns", entriesIn(patterns))],
  ]);
  const names = new Set(members.map(({ name }) => name));
  const byMember = groupBy(memories, ({ agent }) => (names.has(agent) ? agent : null));
  for (const member of members) {
    files.set(`${folderOf(member)}/charter.md`, page(spellControls((await charterOf(context, member)).content)));
    files.set(`${folderOf(member)}/history.md`, historyPage(member.name, byMember.get(member.name)));
  }
  // The operator has no folder among the agents.
  if (byMember.has(null))
    files.set(".squad/identity/team-history.md", historyPage(context.team.name, byMember.get(null)));
  for (const { agent, slug, type, title, content, rationale } of await pendingEntries(context)
    .selectAll()
    .orderBy("id")
    .execute()) {
    files.set(
      `.squad/decisions/inbox/${slug}.md`,
      withFrontMatter(
        { agent, slug, type, title, rationale: rationale ? spellControls(rationale) : undefined },
        spellControls(content),
      ),
    );
  }
  const session = await openWorkSession(context);
  if (session) {
    const { updated_at, focus_area, active_issues, summary } = session;
    files.set(
      ".squad/identity/now.md",
      withFrontMatter(
        { updated_at: iso(updated_at), focus_area: spellControls(focus_area), active_issues: unpack(active_issues) },
        spellControls(summary ?? ""),
      ),
    );
  }
  return files;
}
