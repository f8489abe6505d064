import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { shippedPath } from "../../core/package.ts";
import type { Authenticated } from "./authenticated.ts";

const own = ["'self'"];
const none = ["'none'"];

/** The second line of defence for agents' text: no script but the app's own, and no request to anywhere else. */
const policy = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: own,
    // Dialogs and notices add style elements as they open.
    styleSrc: [...own, "'unsafe-inline'"],
    imgSrc: [...own, "data:"],
    objectSrc: none,
    baseUri: none,
    formAction: none,
    frameAncestors: none,
  },
  // With no-referrer, a browser would send its own requests with the Origin "null".
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
});

/** The built web app. Any other page's URL gets its index, which routes in the browser. */
export function serveWeb(app: Hono<Authenticated>): void {
  const root = shippedPath("dist/web");
  app.get(
    "/assets/*",
    policy,
    serveStatic({ root, onFound: (_, context) => context.header("Cache-Control", "max-age=31536000, immutable") }),
  );
  app.get("*", policy, async (context, next) => {
    if (/^\/(api|assets|\.well-known)\//.test(context.req.path)) return next();
    return context.html(await readFile(join(root, "index.html"), "utf8"), 200, { "Cache-Control": "no-cache" });
  });
}
