// What recall and the context compiler cost in a large store. Usage: node bench/memory.js
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { teamTransaction } from "#built/domain/kernel/context.js";
import { approveMemory, recordMemory } from "#built/domain/knowledge/memory/changes.js";
import { seeded } from "../test/support/random.js";
import { freshStore } from "./support/host.js";
import { race, verdict, zipfWords } from "./support/measure.js";

const random = seeded(0);
const words = zipfWords(random);
const texts = Array.from({ length: 100_000 }, () => words(8 + Math.floor(random() * 24)));
const owner = { name: "operator", provenance: "human" };

async function storeOf(count, record) {
  const store = await freshStore();
  const { id } = await store.call("team_create", { name: "big" });
  await store.call("team_member_add", { project_id: id, name: "ann" });
  for (let start = 0; start < count; start += 1000) {
    await teamTransaction(store.services, id, async (scope) => {
      for (let index = start; index < start + 1000; index++) await record(scope, texts[index], index);
    });
  }
  return store;
}

const shared = await storeOf(100_000, (scope, content) =>
  recordMemory(scope, owner, { scope: "team", agent: "ann", type: "learning", content }),
);
const bare = new DatabaseSync(join(shared.services.settings.home, "bare.sqlite3"));
bare.exec("create virtual table notes using fts5 (text, tokenize = 'porter unicode61')");
const insert = bare.prepare("insert into notes values (?)");
bare.exec("begin");
for (const text of texts) insert.run(text);
bare.exec("commit");
const select = bare.prepare("select rowid, text from notes where notes match ? order by rank limit 10");
const recall = await race(
  {
    troupe: (query) => shared.call("team_recall", { project_id: "big", query, k: 10 }),
    fts5: (query) => select.all(query.split(" ").join(" OR ")),
  },
  Array.from({ length: 100 }, () => words(5)),
);
console.log(`       team_recall ${recall.troupe.toFixed(1)} ms, bare FTS5 ${recall.fts5.toFixed(1)} ms`);
verdict("Recall at 100,000 memories, over bare FTS5", recall.troupe / recall.fts5, { atMost: 3 });
bare.close();
await shared.close();

/** A quarter each: ann's core context, her own lessons, lessons shared with her, and ones that the rules keep out. */
async function mixed(scope, content, index) {
  const kinds = [
    { agent: "ann", type: "core_context" },
    { agent: "ann", type: "learning", importance: "high" },
    { agent: "Scribe", type: "pattern", importance: "high", tags: ["cross-team"] },
    { agent: "Scribe", type: "update" },
  ];
  const memory = await recordMemory(scope, owner, { scope: "agent", content, ...kinds[index % 4] });
  if (memory.type === "pattern") await approveMemory(scope, memory, owner.name);
}

const [small, large] = [await storeOf(10_000, mixed), await storeOf(100_000, mixed)];
const compileIn = (store) => (query) => store.call("context_preview", { project_id: "big", agent_name: "ann", query });
const compile = await race(
  { small: compileIn(small), large: compileIn(large) },
  Array.from({ length: 100 }, () => words(20)),
);
console.log(
  `       context_preview ${compile.small.toFixed(1)} ms at 10,000, ${compile.large.toFixed(1)} ms at 100,000`,
);
verdict("Compiling at 100,000 memories, over 10,000", compile.large / compile.small, { atMost: 2 });
await small.close();
await large.close();
