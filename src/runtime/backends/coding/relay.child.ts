import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

// Carries MCP between an agent's stdio and the host's HTTP endpoint.

const headers = { authorization: `Bearer ${process.env.TEAM_TOKEN}` };
const host = new StreamableHTTPClientTransport(new URL(process.argv[2] ?? ""), { requestInit: { headers } });
const agent = new StdioServerTransport();

agent.onmessage = (message) => void host.send(message).catch(() => process.exit(1));
host.onmessage = (message) => void agent.send(message);
process.stdin.once("end", () => process.exit(0));
await Promise.all([host.start(), agent.start()]);
