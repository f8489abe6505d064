import type { Hono } from "hono";
import { parseArguments } from "../../core/arguments.ts";
import { hostTransaction, readOnlyContext } from "../../domain/kernel/context.ts";
import { acceptPairing, PAIRING_PATH, pairingRequest } from "../../domain/peers/invitations.ts";
import { peerHolding } from "../../domain/peers/peers.ts";
import type { Runtime } from "../../runtime/turns/turn.ts";
import type { Authenticated } from "./authenticated.ts";
import { jsonBody } from "./body.ts";
import type { InFlight } from "./guards.ts";
import { tokenIn } from "./guards.ts";

/** A peer's token opens these routes and no other. */
export function servePeers(app: Hono<Authenticated>, runtime: Runtime, counted: InFlight): void {
  const { limits } = runtime.settings;
  const a2a = () => import("../a2a/server.ts");
  app.get("/.well-known/agent-card.json", async (context) =>
    context.json(Object((await a2a()).cardAt(runtime.settings.publicUrl ?? new URL(context.req.url).origin))),
  );

  app.post(PAIRING_PATH, async (context) => {
    const request = parseArguments(pairingRequest, await jsonBody(context.env.incoming, limits));
    return context.json({
      ok: true,
      value: await hostTransaction(runtime, (context) => acceptPairing(context, request)),
    });
  });

  app.post("/a2a", async (context) => {
    const token = tokenIn(context.req.header("authorization"));
    const peer = await peerHolding(readOnlyContext(runtime), token);
    counted(token, context.env.outgoing);
    return context.json(
      await (await a2a()).serveA2a(runtime, peer, await jsonBody(context.env.incoming, limits), context.req.raw.signal),
    );
  });
}
