// Recall@10 with no embedding model, on conversations in LoCoMo's shape: `entries` of {id, text} and `questions` of
// {question, evidence}. Usage: node bench/recall.js FOLDER [POSTGRES_URL]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freshStore } from "./support/host.js";
import { verdict } from "./support/measure.js";

const [folder, server] = process.argv.slice(2);
if (!folder) throw new Error("Usage: node bench/recall.js FOLDER [POSTGRES_URL]");

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

async function sharesFound(call, project_id, { entries, questions }) {
  await call("team_create", { name: project_id });
  const memoryOf = new Map();
  for (const { id, text } of entries) memoryOf.set(id, (await call("team_remember", { project_id, text })).id);
  const shares = [];
  for (const { question, evidence } of questions) {
    const { items } = await call("team_recall", { project_id, query: question, k: 10 });
    shares.push(mean(evidence.map((id) => Number(items.some((item) => item.id === memoryOf.get(id))))));
  }
  return shares;
}

for (const [engine, url] of [["SQLite"], ...(server ? [["PostgreSQL", server]] : [])]) {
  const { call, close } = await freshStore(url);
  const all = [];
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
    const shares = await sharesFound(call, file, JSON.parse(readFileSync(join(folder, file), "utf8")));
    console.log(`       ${file}: ${mean(shares).toFixed(3)}`);
    all.push(...shares);
  }
  verdict(`${engine}, recall@10 over ${all.length} questions`, mean(all), { atLeast: 0.7 });
  await close();
}
