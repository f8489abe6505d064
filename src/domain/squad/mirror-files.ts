import { iso, isoOrNull } from "../../core/clock.ts";
import { withFrontMatter } from "../../core/documents.ts";
import type { MemoryType } from "../../core/vocabulary.ts";
import { memoryTypes } from "../../core/vocabulary.ts";
import { unpack } from "../../store/columns.ts";
import type { TeamContext } from "../kernel/context.ts";
import { whyNotBoundary } from "../knowledge/context/eligibility.ts";
import { pendingEntries } from "../knowledge/decisions/entries.ts";
import type { Decision } from "../knowledge/decisions/ledger.ts";
import { decisionsOf } from "../knowledge/decisions/ledger.ts";
import type { Memory } from "../knowledge/memory/memories.ts";
import { filtered } from "../knowledge/memory/memories.ts";
import { findNamespace, sharedNamespace } from "../knowledge/recall/namespaces.ts";
import { openWorkSession } from "../knowledge/work-sessions/work-sessions.ts";
import { confirmedCasts } from "../teams/cast-history.ts";
import type { Member } from "../teams/members.ts";
import { allMembers, charterOf, folderOf } from "../teams/members.ts";
import { marked } from "./record-marks.ts";

// The mirror's text. It holds no time of its own making, so the same records always give the same bytes.

const cell = (text: string) => text.replace(/[\\|]/g, "\\$&");
const page = (...parts: string[]) => `${parts.join("\n\n")}\n`;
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

async function castingHistory(context: TeamContext): Promise<string> {
  const casts = (await confirmedCasts(context)).map(({ id, plan, confirmed_at }) => {
    const { universe, mode, intent, parts } = unpack(plan);
    const members = parts.map(({ name, roleId }) => ({ name, role: roleId }));
    return { id, universe, mode, intent: intent ?? "new", members, confirmed_at: isoOrNull(confirmed_at) };
  });
  return json({ casts });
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
  const text = [
    `### ${date.slice(0, 10)}: ${title}`,
    `**By:** ${agent} · **Type:** ${type} · **Status:** ${standing}`,
    content,
    rationale && `**Why:** ${rationale}`,
  ];
  return marked({ id, agent, type, title, status, date }, text.filter(Boolean).join("\n\n"));
}

const memoryEntry = ({ id, agent, type, content, created_at }: Memory) =>
  marked({ id, agent, type, date: iso(created_at) }, content);

const headings: Record<MemoryType, string> = {
  core_context: "Core Context",
  learning: "Learnings",
  pattern: "Patterns",
  update: "Updates",
};

function historyPage({ name }: Member, memories: Memory[]): string {
  const sections = memoryTypes.flatMap((type) => {
    const entries = memories.filter((memory) => memory.agent === name && memory.type === type).map(memoryEntry);
    return entries.length > 0 || type === "learning" ? [`## ${headings[type]}`, ...entries].join("\n\n") : [];
  });
  return page(`# ${name}: history`, ...sections);
}

/** Every file of the mirror, by its path in the workspace. Private, held and archived memory stays out. */
export async function renderMirror(context: TeamContext): Promise<Map<string, string>> {
  const members = await allMembers(context);
  const decisions = await decisionsOf(context).orderBy("id").execute();
  const namespace = await findNamespace(context, sharedNamespace(context));
  const memories = namespace ? await (await filtered(context, namespace, {})).selectAll().orderBy("id").execute() : [];
  const patterns = memories.filter(({ type, trust }) => type === "pattern" && trust === "approved");
  const files = new Map([
    [".squad/team.md", teamPage(context, members)],
    [".squad/casting/registry.json", registry(context, members)],
    [".squad/casting/history.json", await castingHistory(context)],
    [".squad/decisions.md", page("# Decisions", ...decisions.map(decisionEntry))],
    [
      ".agentweaver/context/boundaries.md",
      page("# Boundaries", ...decisions.filter((decision) => !whyNotBoundary(decision)).map(decisionEntry)),
    ],
    [".agentweaver/context/patterns.md", page("# Patterns", ...patterns.map(memoryEntry))],
  ]);
  for (const member of members) {
    files.set(`${folderOf(member)}/charter.md`, page((await charterOf(context, member)).content));
    files.set(`${folderOf(member)}/history.md`, historyPage(member, memories));
  }
  for (const { agent, slug, type, title, content, rationale } of await pendingEntries(context)
    .selectAll()
    .orderBy("id")
    .execute()) {
    files.set(
      `.squad/decisions/inbox/${slug}.md`,
      withFrontMatter({ agent, slug, type, title, rationale: rationale ?? undefined }, content),
    );
  }
  const session = await openWorkSession(context);
  if (session) {
    const { updated_at, focus_area, active_issues, summary } = session;
    files.set(
      ".squad/identity/now.md",
      withFrontMatter({ updated_at: iso(updated_at), focus_area, active_issues: unpack(active_issues) }, summary ?? ""),
    );
  }
  return files;
}
