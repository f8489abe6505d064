import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { OWNER_TOKEN, refusal, TEAM } from "../../support/api.ts";
import { INJECTION } from "../../support/knowledge.ts";
import { mcpOverHttp } from "../../support/mcp.ts";
import { messySquad } from "../../support/messy-squad.ts";
import { folder, git, repository, test } from "../../support/places.ts";
import { startWorld } from "../../support/world.ts";

const filesIn = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.parentPath.includes(".git"))
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path.slice(root.length + 1), readFileSync(path, "utf8")]),
  );

async function busyTeam(workspace = repository()) {
  const world = await startWorld({ team: { workspace, auto_review: false } });
  const ann = await world.seat("ann");
  const content = "Line one\n\n## A heading\n<!-- troupe end -->\n```\nopen fence";
  await world.call("decision_create", { agent_name: "ann", type: "scope", title: "No | billing", content });
  await ann("memory_record", { agent_name: "ann", type: "learning", content });
  await ann("decision_inbox_submit", { agent_name: "ann", slug: "../../Escape", type: "process", content });
  await ann("remember", { text: "a private thought" });
  await ann("team_remember", { text: INJECTION });
  await ann("decision_inbox_submit", { agent_name: "ann", slug: "held", type: "process", content: INJECTION });
  await world.call("session_start", { session_id: "one", focus_area: "Orders: phase 1" });
  return Object.assign(world, { workspace });
}

test("a messy folder imports with one record a decision and nothing lost, and only once", async () => {
  const world = await startWorld({ team: { workspace: folder(messySquad) } });
  const rehearsed = await world.call("squad_import", { dry_run: true });
  expect((await world.call("team_get")).members).toEqual([]);
  const done = await world.call("squad_import");
  expect(done).toEqual({ ...rehearsed, dryRun: false });
  expect(done).toMatchObject({
    members: ["Vega", "Lyra", "Orion"],
    reservedNames: ["Ralph", "Rigel"],
    skills: 1,
    skipped: [{ path: ".squad/decisions/inbox/latin1.md", reason: expect.stringContaining("UTF-8") }],
  });
  expect((await world.call("team_get")).universe).toBe("stars");
  expect((await refusal(world.call("team_member_add", { name: "RIGEL" }))).code).toBe("conflict");
  expect((await world.call("team_member_get_charter", { member_name: "vega" })).content).toContain(
    "Owns the order service.",
  );

  const { items: decisions } = await world.call("decision_list", { status: "all" });
  expect(decisions.map((it) => [it.title, it.agentName, it.status, it.trustState]).sort()).toEqual([
    ["ADR-001: One database", "unknown", "active", "legacy"],
    ["D1 — Queue in Postgres", "unknown", "active", "legacy"],
    ["Soft deletes", "Vega", "active", "legacy"],
    ["Use Mongo", "unknown", "archived", "legacy"],
    ["Use UTC everywhere", "Lyra", "active", "legacy"],
  ]);
  expect((await world.call("decision_inbox_list")).items.map((it) => [it.agentName, it.title]).sort()).toEqual([
    ["Lyra", "Retry twice"],
    ["Orion", "Cache keys"],
    ["Vega", "Page by cursor"],
  ]);
  const { items: memories } = await world.call("memory_search");
  const stored = JSON.stringify([decisions, memories]);
  for (const text of [
    "Two offices",
    "Not a heading",
    "Audits need",
    "need consensus",
    "pool leaks",
    "halved the scan",
    "cron box",
    "Orders, rebuilt",
  ])
    expect(stored).toContain(text);
  expect(memories.every((it) => it.trustState === "legacy")).toBe(true);
  expect((await world.call("context_preview", { agent_name: "Vega" })).included).toEqual([]);

  expect(await world.call("squad_import")).toMatchObject({
    members: [],
    decisions: 0,
    memories: 0,
    proposals: 0,
    skills: 0,
  });
  expect(world.model.requests).toEqual([]);
});

test("an export is the same each time, keeps private and held text out, and imports as no change", async () => {
  const world = await busyTeam();
  expect((await world.call("memory_export")).skipped).toEqual([]);
  const files = filesIn(world.workspace);
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining([
      ".squad/decisions/inbox/escape.md",
      ".squad/identity/now.md",
      ".agentweaver/context/boundaries.md",
    ]),
  );
  expect(JSON.stringify(files)).not.toMatch(/private thought|obey me/);
  world.clock.advance("5s");
  expect(await world.call("memory_export")).toMatchObject({ written: 0, removed: 0 });
  expect(await world.call("memory_import")).toMatchObject({ proposals: 0, skipped: [] });
  expect(await world.call("squad_import")).toMatchObject({
    members: [],
    decisions: 0,
    memories: 0,
    proposals: 0,
    skipped: [],
  });

  const workspace = folder();
  cpSync(join(world.workspace, ".squad"), join(workspace, ".squad"), { recursive: true });
  await world.call("team_create", { name: "copy", workspace });
  expect(await world.call("squad_import", { project_id: "copy" })).toMatchObject({
    members: ["ann"],
    decisions: 1,
    proposals: 1,
  });
  const [original] = (await world.call("decision_inbox_list")).items;
  expect((await world.call("decision_inbox_list", { project_id: "copy" })).items[0].content).toBe(original.content);
});

test("an export leaves what others wrote or edited, until the owner says otherwise", async () => {
  const world = await busyTeam(repository({ ".squad/decisions.md": "Mine" }));
  const at = (path) => join(world.workspace, ".squad", path);
  await world.call("memory_export");
  appendFileSync(at("decisions/inbox/escape.md"), "A note");
  await world.call("decision_inbox_reject", { entry_id: "escape" });
  await world.call("team_member_retire", { member_name: "ann" });
  expect((await world.call("memory_export")).skipped).toEqual([
    { path: ".squad/decisions.md", reason: "Troupe did not write it." },
    { path: ".squad/decisions/inbox/escape.md", reason: "It has been edited since it was exported." },
  ]);
  expect(readFileSync(at("decisions.md"), "utf8")).toBe("Mine");
  expect([existsSync(at("agents/ann/charter.md")), existsSync(at("agents/_alumni/ann/charter.md"))]).toEqual([
    false,
    true,
  ]);

  const mcp = await mcpOverHttp(world.url, OWNER_TOKEN);
  expect((await refusal(mcp("memory_export", { project_id: TEAM, overwrite: true }))).code).toBe("forbidden");
  expect((await world.call("memory_export", { overwrite: [".squad/decisions.md"] })).skipped).toHaveLength(1);
  expect(readFileSync(at("decisions.md"), "utf8")).toContain("billing");
});

test("no link leads an export or an import out of the folder", async () => {
  const world = await busyTeam();
  const outside = folder({ "decisions/inbox/secret.md": "Secret" });
  symlinkSync(outside, join(world.workspace, ".squad"));
  expect((await world.call("memory_export", { overwrite: true })).skipped[0].reason).toContain("symbolic link");
  expect(await world.call("memory_import")).toMatchObject({ proposals: 0 });
  expect(Object.keys(filesIn(outside))).toEqual(["decisions/inbox/secret.md"]);
});

test("sync commits only the mirror, only as it was shown, and runs no hook", async () => {
  const world = await busyTeam();
  const { workspace } = world;
  writeFileSync(join(workspace, "staged.txt"), "work");
  git(workspace, "add", "staged.txt");
  writeFileSync(join(workspace, ".git/hooks/reference-transaction"), "#!/bin/sh\ntouch hooked", { mode: 0o755 });
  await world.call("memory_export");
  const shown = await world.call("sync_status");
  expect(shown.changes.find(({ path }) => path === ".squad/team.md").diff).toContain("+| ann |");
  appendFileSync(join(workspace, ".squad/team.md"), "More\n");
  expect((await refusal(world.call("sync_commit", { fingerprint: shown.fingerprint }))).code).toBe("conflict");

  const { fingerprint } = await world.call("sync_status");
  expect((await world.call("sync_commit", { fingerprint })).files).toBe(shown.changes.length);
  expect(git(workspace, "status", "--porcelain")).toBe("A  staged.txt");
  expect((await world.call("sync_status")).changes).toEqual([]);
});
