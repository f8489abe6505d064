import { once } from "node:events";
import type { IncomingMessage, RequestOptions } from "node:http";
import { text } from "node:stream/consumers";
import { Refusal } from "../../core/errors.ts";
import { type Answer, VIA_MODEL_HEADER } from "../http/wire.ts";
import type { Link } from "./link.ts";

/** On node:http rather than fetch, which gives up on a silent call after five minutes. An ask can take longer. */
export function hostLink(url: string, token: string): Link {
  async function request(path: string, options: RequestOptions, body?: string): Promise<IncomingMessage> {
    const target = new URL(url.replace(/\/+$/, "") + path);
    const http = await (target.protocol === "https:" ? import("node:https") : import("node:http"));
    const headers = { ...options.headers, authorization: `Bearer ${token}`, "content-type": "application/json" };
    const outgoing = http.request(target, { ...options, headers, agent: false }).end(body);
    const [response] = await once(outgoing, "response");
    outgoing.on("error", () => {});
    return response;
  }

  async function valueIn(response: IncomingMessage): Promise<unknown> {
    const body = await text(response);
    if (!response.headers["content-type"]?.includes("json") || !body.startsWith('{"ok":')) {
      throw new Refusal(
        "unavailable",
        `${url} answered ${response.statusCode}, and not as a Troupe host that is ready does.`,
      );
    }
    const answer: Answer = JSON.parse(body);
    if (answer.ok) return answer.value;
    const { code, message, ...details } = answer.error;
    throw new Refusal(code, message, details);
  }

  return {
    async send(name, input, { signal, viaModel } = {}) {
      const options = { method: "POST", signal, headers: viaModel ? { [VIA_MODEL_HEADER]: "1" } : {} };
      return valueIn(await request(`/api/ops/${encodeURIComponent(name)}`, options, JSON.stringify(input)));
    },

    async *follow({ team, position, onOpen, signal }) {
      const { createParser } = await import("eventsource-parser");
      const query = new URLSearchParams({ project_id: team, after: String(position.after ?? "") });
      const response = await request(`/api/events?${query}`, { signal });
      if (response.statusCode !== 200) await valueIn(response);
      let isOpen = false;
      const arrived: string[] = [];
      const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
      for await (const chunk of response.setEncoding("utf8")) {
        position.after ??= Number(/^id: (\d+)/.exec(chunk)?.[1] ?? 0);
        // The first chunk gives the position. Until that is known, a lost connection would lose events.
        if (!isOpen) await onOpen();
        isOpen = true;
        parser.feed(chunk);
        for (const event of arrived.splice(0).map((data) => JSON.parse(data))) {
          position.after = event.id ?? position.after;
          yield event;
        }
      }
    },
  };
}
