import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";

export async function mcpClient(transport, options) {
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  /** The result's value, or a throw with its refusal. */
  async function call(name, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (!isError) return structuredContent ?? null;
    const error = JSON.parse(content[0].text);
    throw Object.assign(new Error(error.message), error);
  }
  return Object.assign(call, { client, tools: async () => (await client.listTools()).tools });
}

export const mcpOverHttp = (url, token, options) =>
  mcpClient(
    new StreamableHTTPClientTransport(new URL("/mcp", url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
    options,
  );
