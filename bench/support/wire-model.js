import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A scripted model on loopback, over the chat-completions protocol. `decide` is given the request's body as text. */
export async function wireModel(decide) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const [, to, project_id] = /You are (\w+), a member of the team (\w+)/.exec(body) ?? [];
    const { content, tool, input } = await decide(body, { project_id, to });
    const call = {
      index: 0,
      id: `call_${body.length}`,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(input) },
    };
    const choice = {
      index: 0,
      delta: tool ? { tool_calls: [call] } : { content },
      finish_reason: tool ? "tool_calls" : "stop",
    };
    const chunk = { id: "scripted", choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 10 } };
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  return { TROUPE_MODEL: "compatible/scripted", TROUPE_MODEL_URL: `http://127.0.0.1:${server.address().port}/v1` };
}
