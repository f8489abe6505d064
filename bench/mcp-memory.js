// Writing and searching memories over MCP, beside the reference memory server. Both are started by the same client, on
// stdio. Each is filled to 10,000 first, and then timed over writes and searches of its own.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { note, race, verdict, zipfWords } from "./support/measure.js";
import { freshEnvironment, scratchFolder } from "./support/places.js";
import { MAIN, serve } from "./support/serving.js";

const REFERENCE = fileURLToPath(
  new URL("peers/node_modules/@modelcontextprotocol/server-memory/dist/index.js", import.meta.url),
);
const words = zipfWords();
const texts = Array.from({ length: 10_000 }, () => words(16));

async function connect(args, env) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  const call = async (name, input) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return structuredContent;
  };
  return Object.assign(call, { close: () => client.close() });
}

const env = freshEnvironment();
const host = await serve(env);
const { id: project_id } = await host.call("team_create", { name: "bench" });
const troupe = await connect([MAIN, "mcp"], env);
const reference = await connect([REFERENCE], {
  HOME: env.HOME,
  MEMORY_FILE_PATH: join(scratchFolder(), "memory.jsonl"),
});

let serial = 0;
const entity = (text) => ({ name: `memory ${++serial}`, entityType: "note", observations: [text] });
for (const text of texts) await troupe("team_remember", { project_id, text });
await reference("create_entities", { entities: texts.map(entity) });

const write = await race(
  {
    troupe: () => troupe("team_remember", { project_id, text: words(16) }),
    reference: () => reference("create_entities", { entities: [entity(words(16))] }),
  },
  Array(40).fill(),
);

// One word that is there, since the reference server matches a query as a whole.
const queries = texts.slice(0, 100).map((text) => text.split(" ")[0]);
const found = (items) => items.length > 0 || Promise.reject(new Error("A search found nothing"));
const search = await race(
  {
    troupe: async (query) => found((await troupe("team_recall", { project_id, query, k: 10 })).items),
    reference: async (query) => found((await reference("search_nodes", { query })).entities),
  },
  queries,
);
await Promise.all([troupe.close(), reference.close()]);
await host.stop();

note({ "ms a write": write, "ms a search": search });
verdict("A write, times faster than server-memory", write.reference / write.troupe, { atLeast: 5 });
verdict("A search, times faster than server-memory", search.reference / search.troupe, { atLeast: 5 });
