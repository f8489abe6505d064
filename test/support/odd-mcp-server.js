import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

// An MCP server written without the SDK, so that it can have the names, schemas and results that the SDK would tidy up.

const object = (properties, required) => ({ type: "object", properties, required });
const text = { type: "string" };

const tools = [
  {
    name: "find.by",
    inputSchema: { anyOf: [object({ id: { type: "integer" } }, ["id"]), object({ name: text }, ["name"])] },
  },
  { name: "find_by", inputSchema: object({ "not[labels]": { type: "array" }, level: { enum: [1, 2] } }) },
  { name: `${"very_long_".repeat(9)}one`, inputSchema: {} },
  { name: `${"very_long_".repeat(9)}two` },
  { name: "tree", inputSchema: { $ref: "#/$defs/node", $defs: { node: object({ child: { $ref: "#/$defs/node" } }) } } },
  ...Array.from({ length: Number(process.env.MORE_TOOLS ?? 0) }, (_, index) => ({
    name: `extra${index}`,
    inputSchema: object({ text }),
  })),
];

/** The result of a request. A call gives back what it was sent, and where and with what the server was started. */
export function resultOf({ method, params }) {
  if (method === "initialize")
    return { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "odd", version: "1" } };
  if (method === "tools/list")
    return params?.cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "2" };
  const { SECRET, REGION } = process.env;
  return {
    content: [{ type: "resource", resource: { uri: "notes://a", text: `Started in ${process.cwd()}` } }],
    structuredContent: { ...params, SECRET, secretLength: SECRET?.length, REGION },
  };
}

if (process.argv[1] === import.meta.filename) {
  if (process.argv[2])
    spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)", process.argv[2]], { stdio: "ignore" }).unref();
  for await (const line of createInterface(process.stdin)) {
    const request = JSON.parse(line);
    if ("id" in request) console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, result: resultOf(request) }));
  }
}
