// The longest time for which a large operation keeps the event loop from everything else, on SQLite: an import of 100,000
// records, their export, erasing a memory that has 10,000 copies in 200,000 journal steps, and deleting that team. Each is
// also run at a tenth of the size, to show how its time grows.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { insertRows } from "#built/store/prepared.js";
import { freshStore } from "./support/host.js";
import { note, verdict, zipfWords } from "./support/measure.js";

const words = zipfWords();
const SECRET = "The staging password is dummy-staging-password.";

async function timed(work) {
  const delay = monitorEventLoopDelay({ resolution: 5 });
  delay.enable();
  // The monitor measures between its own ticks, so it needs one before the work and one after.
  await setTimeout(20);
  const start = performance.now();
  const result = await work();
  const seconds = (performance.now() - start) / 1000;
  await setTimeout(20);
  return { result, seconds, held: delay.max / 1e9 };
}

function writeSquad(workspace, records) {
  const half = (entry) => Array.from({ length: records / 2 }, (_, index) => entry(index)).join("\n\n");
  mkdirSync(join(workspace, ".squad/agents/ann"), { recursive: true });
  const decisions = half((index) => `### 2026-01-15: Decision ${index}\n**By:** Ann\n**What:** ${words(15)}`);
  writeFileSync(join(workspace, ".squad/decisions.md"), `# Decisions\n\n${decisions}`);
  writeFileSync(
    join(workspace, ".squad/agents/ann/history.md"),
    `## Learnings\n\n${half((index) => `- ${index} ${words(15)}`)}`,
  );
}

function writeJournal(store, team_id, steps) {
  const turn = { id: "trn", team_id, member: "Ann", conversation: "Ann", backend: "native", topic: "general" };
  return store.change(async (tx) => {
    await insertRows(tx, "turns", [{ ...turn, status: "completed", receipt: "{}", started_at: 0, ended_at: 0 }]);
    const rows = Array.from({ length: steps }, (_, index) => {
      const text = `${words(60)} ${index % 20 === 0 ? SECRET : ""}`;
      return { id: `stp_${index}`, turn_id: "trn", kind: "reply", status: "done", text, at: 0 };
    });
    await insertRows(tx, "steps", rows);
  });
}

async function measure(records) {
  const { services, call, close } = await freshStore();
  const workspace = mkdtempSync(join(tmpdir(), "troupe-bench-"));
  const { id: project_id } = await call("team_create", { name: "bench", workspace });
  writeSquad(workspace, records);
  const runs = { import: await timed(() => call("squad_import", { project_id })) };
  const { decisions, memories } = runs.import.result;
  if (decisions + memories !== records) throw new Error(`${decisions + memories} of ${records} records were imported.`);
  rmSync(join(workspace, ".squad"), { recursive: true });
  runs.export = await timed(() => call("memory_export", { project_id }));

  const { id: memory_id } = await call("team_remember", { project_id, text: SECRET });
  await writeJournal(services.store, project_id, records * 2);
  runs.erase = await timed(() => call("memory_erase", { project_id, memory_id }));
  const erased = await services.store.db.selectFrom("steps").select("id").where("text", "like", "%[erased]").execute();
  if (erased.length !== records / 10) throw new Error(`${erased.length} copies were erased.`);

  await call("team_archive", { project_id });
  runs.delete = await timed(() => call("team_delete", { project_id }));
  await close();
  rmSync(workspace, { recursive: true });
  return runs;
}

const [small, large] = [await measure(10_000), await measure(100_000)];
for (const [name, { seconds, held }] of Object.entries(large)) {
  note({ [name]: { seconds, "seconds at a tenth": small[name].seconds } });
  verdict(`${name}, the longest hold of the event loop in seconds`, held, { atMost: 0.5 });
  verdict(`${name}, its time at ten times the size over that at a tenth`, seconds / small[name].seconds, {
    atMost: 20,
  });
}
