import { type Context, Hono } from "hono";
import { asRefusal, callerLeft, httpStatus, Refusal } from "../../core/errors.ts";
import { version } from "../../core/package.ts";
import { invoke } from "../../domain/invoke.ts";
import type { Runtime } from "../../runtime/turns/turn.ts";
import { lastEventId } from "../../store/events.ts";
import { aliases, aliasInput, queryInput } from "./aliases.ts";
import { serveAttachments } from "./attachments.ts";
import type { Authenticated } from "./authenticated.ts";
import { answerWith, jsonBody, untilGone } from "./body.ts";
import { serveEvents } from "./events.ts";
import { bearer, inFlight, sameSite, tokenIn } from "./guards.ts";
import { openApiDocument } from "./openapi.ts";
import { servePeers } from "./peers.ts";
import { serveSessions } from "./sessions.ts";
import { serveWeb } from "./web.ts";

export function createApp(runtime: Runtime, { ownerToken, hostname }: { ownerToken: string; hostname: string }) {
  const { settings, log, metrics } = runtime;
  const call = (context: Context<Authenticated>, name: string, input: unknown) =>
    invoke(runtime, { actor: context.get("actor"), signal: untilGone(context.env.outgoing) }, name, input);

  const app = new Hono<Authenticated>();
  app.onError((error, context) => {
    const refusal = asRefusal(context.env.outgoing.destroyed ? callerLeft() : error, log);
    metrics.errors.inc({ source: "http", code: refusal.code });
    if (refusal.code === "unauthenticated") context.header("WWW-Authenticate", "Bearer");
    return context.json({ ok: false, error: refusal.toJSON() }, httpStatus[refusal.code]);
  });
  app.use(sameSite(hostname, settings.allowedHosts));
  app.get("/healthz", async (context) => {
    if (runtime.isDraining) throw new Refusal("unavailable", "This host is stopping.");
    await lastEventId(runtime.store.db);
    return context.json({ ok: true, version });
  });
  let document: object | undefined;
  app.get("/api/openapi.json", (context) => {
    document ??= openApiDocument();
    return context.json(document);
  });

  const body = (context: Context<Authenticated>) => jsonBody(context.env.incoming, settings.limits);
  // A turn's token opens its tools, here, and nothing else.
  app.all("/mcp", async (context, next) => {
    const lent = runtime.turnTools.get(tokenIn(context.req.header("authorization")) ?? "");
    if (!lent) return next();
    return (await import("../mcp/http.ts")).answerTurnTools(lent, context.req.raw, await body(context));
  });
  serveSessions(app, runtime, ownerToken);
  const counted = inFlight(settings.limits);
  servePeers(app, runtime, counted);
  const authenticated = bearer(runtime, ownerToken, counted);
  for (const path of ["/api/*", "/mcp", "/metrics"]) app.use(path, authenticated);

  serveAttachments(app, settings.limits, call);
  app.post("/api/ops/:name", async (context) =>
    answerWith(context.env.outgoing, await call(context, context.req.param("name"), await body(context))),
  );
  for (const { method, path, operation, adds } of aliases) {
    app[method](path, async (context) => {
      const input = aliasInput(method === "get" ? queryInput(context.req.query()) : await body(context));
      const value = await call(context, operation, input);
      const more = adds && { [adds.as]: await call(context, adds.operation, input) };
      return context.json({ ok: true, value: Object.assign({}, value, more) });
    });
  }
  app.get("/metrics", async (context) => {
    if (context.get("actor").teamId)
      throw new Refusal("forbidden", "The metrics cover every team, and this token reaches one.");
    return context.text(await metrics.registry.metrics(), 200, { "Content-Type": metrics.registry.contentType });
  });
  app.get("/api/events", (context) => serveEvents(runtime, context));
  app.all("/mcp", async (context) =>
    (await import("../mcp/http.ts")).serveMcp(runtime, context.get("actor"), context.req.raw, await body(context)),
  );

  serveWeb(app);
  app.all("*", ({ req }) => {
    throw new Refusal("not-found", `Nothing answers ${req.method} here. See /api/openapi.json.`);
  });
  return app;
}
