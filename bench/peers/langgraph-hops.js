// Two LangGraph nodes pass a message back and forth, each checkpointed in SQLite. Usage: node langgraph-hops.js HOPS

import { join } from "node:path";
import { END, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { instantModel, MESSAGE } from "../support/instant-model.js";
import { bytesIn, scratchFolder } from "../support/places.js";

const hops = Number(process.argv[2]);
const folder = scratchFolder();
const doStream = instantModel(() => ({ text: MESSAGE }));

const node =
  (name) =>
  async ({ messages }) => {
    let content = "";
    for await (const part of (await doStream({ prompt: messages })).stream) content += part.delta ?? "";
    return { messages: [{ role: "assistant", name, content }] };
  };
const next =
  (name) =>
  ({ messages }) =>
    messages.length > hops ? END : name;

const checkpointer = SqliteSaver.fromConnString(join(folder, "checkpoints.sqlite3"));
const graph = new StateGraph(MessagesAnnotation)
  .addNode("ann", node("ann"))
  .addNode("bob", node("bob"))
  .addEdge(START, "ann")
  .addConditionalEdges("ann", next("bob"))
  .addConditionalEdges("bob", next("ann"))
  .compile({ checkpointer });

const start = performance.now();
const { messages } = await graph.invoke(
  { messages: [{ role: "user", content: MESSAGE }] },
  { configurable: { thread_id: "bench" }, recursionLimit: hops + 10 },
);
const ms = (performance.now() - start) / hops;
checkpointer.db.close();
if (messages.length !== hops + 1) throw new Error(`${messages.length - 1} hops were made`);
console.log(JSON.stringify({ ms, bytes: bytesIn(folder) }));
