import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Actor } from "../../core/actor.ts";
import { asRefusal, callerLeft } from "../../core/errors.ts";
import { isImage } from "../../core/media.ts";
import { invoke, toolsFor } from "../../domain/invoke.ts";
import type { Runtime, TurnTools } from "../../runtime/turns/turn.ts";
import { mcpServer, refusalResult, type Toolbox, valueResult } from "./server.ts";

/** No session is kept: each request is served by its own token alone. */
const serve = (toolbox: Toolbox, request: Request, parsedBody: unknown) =>
  createMcpHandler(() => mcpServer(toolbox), { responseMode: "sse" }).fetch(request, { parsedBody });

export function serveMcp(runtime: Runtime, caller: Actor, request: Request, parsedBody: unknown): Promise<Response> {
  const actor = { ...caller, viaModel: true };
  const toolbox: Toolbox = {
    tools: toolsFor(actor),
    call: (name, input, signal) =>
      invoke(runtime, { actor, signal }, name, input).then(valueResult, (error) =>
        refusalResult(signal.aborted ? callerLeft() : asRefusal(error, runtime.log)),
      ),
  };
  return serve(toolbox, request, parsedBody);
}

export function answerTurnTools(lent: TurnTools, request: Request, parsedBody: unknown): Promise<Response> {
  const call: Toolbox["call"] = async (name, input, signal) => {
    const { failed, text, media = [], endsTurn } = await lent.call(name, input, signal);
    const shown = media.map(({ mediaType: mimeType, base64: data }) =>
      isImage(mimeType)
        ? ({ type: "image", mimeType, data } as const)
        : ({ type: "text", text: "[It cannot be shown here. Save it, and read the file.]" } as const),
    );
    // With this mark, Claude Code ends its turn without asking its model again.
    return {
      isError: failed,
      content: [{ type: "text", text }, ...shown],
      ...(endsTurn && { _meta: { "claude/endTurn": true } }),
    };
  };
  return serve({ ...lent, call }, request, parsedBody);
}
