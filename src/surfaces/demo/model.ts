import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { newId } from "../../core/id.ts";
import { NO_REPLY } from "../../core/models/closing-text.ts";
import type { Beat, Line } from "./script.ts";

interface Request {
  messages: { role: string; content: string | null }[];
}

const OFF_SCRIPT = "I am scripted, and know only the demo's story. For a real team, run: troupe serve";

function nextLine(scripts: Record<string, Beat[]>, { messages }: Request): Line {
  const [system, ...conversation] = messages.map(({ content }) => content ?? "");
  const history = conversation.join("\n");
  const beats = scripts[/^You are ([^,]+),/.exec(system ?? "")?.[1] ?? ""] ?? [];
  const [cue, line] = beats[0] ?? [];
  if (line && cue && history.includes(cue)) {
    beats.shift();
    return line((prefix) => history.match(new RegExp(`\\b${prefix}_[0-9a-v]{15}`, "g"))?.at(-1));
  }
  const isSpokenTo = messages.at(-1)?.role === "user" && conversation.at(-1)?.includes('"from":"operator"');
  return { text: isSpokenTo ? OFF_SCRIPT : NO_REPLY };
}

async function speak(response: ServerResponse, line: Line, pause: number): Promise<void> {
  const send = (delta: object, finish_reason: string | null = null) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  if ("tool" in line) {
    await setTimeout(pause);
    send(
      {
        tool_calls: [
          { index: 0, id: newId("call"), function: { name: line.tool, arguments: JSON.stringify(line.input) } },
        ],
      },
      "tool_calls",
    );
  } else {
    for (const content of line.text.split(/(?<= )/)) send({ content: await setTimeout(pause / 20, content) });
    send({}, "stop");
  }
  response.end("data: [DONE]\n\n");
}

/** The one thing in the demo that is not real: a model that reads from a script, on loopback, over the chat-completions protocol. */
export async function startScriptedModel(pause: number) {
  const scripts: Record<string, Beat[]> = {};
  const server = createServer((request, response) => {
    json(request)
      .then((body) => speak(response, nextLine(scripts, body as Request), pause))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    scripts,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stop: () => void server.close().closeAllConnections(),
  };
}
