import { isIP } from "node:net";
import { hostname as machineName } from "node:os";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { Refusal } from "../../core/errors.ts";
import type { Limits } from "../../core/limits.ts";
import { pastLimit } from "../../core/limits.ts";
import { sessionActor } from "../../domain/access/browser-keys.ts";
import { authenticate } from "../../domain/access/tokens.ts";
import type { Services } from "../../domain/kernel/context.ts";
import { readOnlyContext } from "../../domain/kernel/context.ts";
import type { Authenticated } from "./authenticated.ts";
import { sessionKey } from "./sessions.ts";
import { VIA_MODEL_HEADER } from "./wire.ts";

/** Keeps web pages out. A page on another site sends its own Origin, and one that rebinds its DNS name sends its own Host. */
export function sameSite(listeningOn: string, allowedHosts: string[]): MiddlewareHandler {
  const loopbackOnly = /^(localhost|127\.|::1$)/.test(listeningOn);
  const names = new Set(["localhost", "127.0.0.1", "::1", listeningOn.toLowerCase(), ...allowedHosts]);
  if (!loopbackOnly) names.add(machineName().toLowerCase());
  return (context, next) => {
    const { host, hostname } = new URL(context.req.url);
    const name = hostname.replace(/^\[|\]$/g, "");
    if (!names.has(name) && (loopbackOnly || !isIP(name))) {
      throw new Refusal(
        "forbidden",
        `This host does not answer to ${name}. Add the name to TROUPE_ALLOWED_HOSTS if it is yours.`,
      );
    }
    const origin = context.req.header("origin");
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      throw new Refusal("forbidden", "Requests from another origin are refused.");
    }
    return next();
  };
}

export const tokenIn = (authorization = "") => /^Bearer\s+(.+)$/i.exec(authorization)?.[1];

export type InFlight = (token: string | undefined, response: HttpBindings["outgoing"]) => void;

/** Counts each token's requests until their answers, streams included, have been sent. */
export function inFlight(limits: Limits): InFlight {
  const counts = new Map<string | undefined, number>();
  return (token, response) => {
    if (response.destroyed) throw new Refusal("invalid", "The connection was closed.");
    const count = counts.get(token) ?? 0;
    if (count >= limits.inFlight) throw pastLimit(limits, "inFlight", "This token");
    counts.set(token, count + 1);
    response.once("close", () => {
      const left = (counts.get(token) ?? 1) - 1;
      if (left > 0) counts.set(token, left);
      else counts.delete(token);
    });
  };
}

/** Finds the caller, by its token or its browser's session. */
export function bearer(services: Services, ownerToken: string, counted: InFlight): MiddlewareHandler<Authenticated> {
  return async (context, next) => {
    const token = tokenIn(context.req.header("authorization"));
    const session = token ? undefined : sessionKey(context);
    const recheck = () =>
      session
        ? sessionActor(readOnlyContext(services), ownerToken, session)
        : authenticate(services.store.db, ownerToken, token);
    const actor = await recheck();
    counted(token ?? session, context.env.outgoing);
    context.set("actor", Object.assign(actor, { viaModel: context.req.header(VIA_MODEL_HEADER) !== undefined }));
    context.set("recheck", recheck);
    await next();
  };
}
