import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

// A small MCP server for a profile to use.

const say = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "notes", version: "1.0.0" });
  server.registerTool("shout", { inputSchema: z.object({ text: z.string() }) }, ({ text }) => say(text.toUpperCase()));
  server.registerTool("secrets", {}, () =>
    say(
      Object.keys(process.env)
        .filter((name) => /KEY|TOKEN/.test(name))
        .join(),
    ),
  );
  return server;
});
