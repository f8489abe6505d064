import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Actor } from "../../core/actor.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { toolsFor } from "../../domain/invoke.ts";
import type { Connection } from "../client/connection.ts";
import { mcpServer, refusalResult, valueResult } from "./server.ts";

/** Relays each call to the running host, or to the state folder while there is none. Ends when the client does. */
export async function serveMcpOnStdio(connection: Connection): Promise<void> {
  const { role, teamId, member } = await connection.call("caller_get", {});
  const actor: Actor = role === "member" ? { role, teamId: teamId ?? "", name: member ?? "" } : { role };
  const handle = serveStdio(() =>
    mcpServer({
      tools: toolsFor(actor),
      call: (name, input, signal) =>
        connection
          .send(name, input, { signal, viaModel: true })
          .then(valueResult, (error) =>
            refusalResult(error instanceof Refusal ? error : new Refusal("internal", messageOf(error)).because(error)),
          ),
    }),
  );
  await once(process.stdin, "end");
  await handle.close();
}
