import type { Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { parseArguments } from "../../core/arguments.ts";
import { SECOND } from "../../core/clock.ts";
import { SESSION_LIFETIME, signIn, signOut } from "../../domain/access/browser-keys.ts";
import type { Services } from "../../domain/kernel/context.ts";
import { hostTransaction } from "../../domain/kernel/context.ts";
import type { Authenticated } from "./authenticated.ts";
import { jsonBody } from "./body.ts";

/** Cookies ignore the port, so it is in the name: two hosts on one machine must not sign each other out. */
const cookieName = ({ req }: Context) => `troupe_${new URL(req.url).port}`;

export const sessionKey = (context: Context) => getCookie(context, cookieName(context));

const credentials = z.object({ code: z.string().optional(), token: z.string().trim().optional() });

export function serveSessions(app: Hono<Authenticated>, services: Services, ownerToken: string): void {
  app.post("/api/session", async (context) => {
    const given = parseArguments(credentials, await jsonBody(context.env.incoming, services.settings.limits));
    setCookie(
      context,
      cookieName(context),
      await hostTransaction(services, (context) => signIn(context, ownerToken, given)),
      {
        httpOnly: true,
        sameSite: "Strict",
        path: "/api",
        secure: context.req.header("origin")?.startsWith("https:"),
        maxAge: SESSION_LIFETIME / SECOND,
      },
    );
    return context.json({ ok: true, value: null });
  });

  app.delete("/api/session", async (context) => {
    const key = sessionKey(context);
    if (key) await hostTransaction(services, (context) => signOut(context, key));
    deleteCookie(context, cookieName(context), { path: "/api" });
    return context.json({ ok: true, value: null });
  });
}
