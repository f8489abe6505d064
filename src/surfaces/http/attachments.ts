import type { Context, Hono } from "hono";
import { codeOf } from "../../core/errors.ts";
import { type Limits, pastLimit } from "../../core/limits.ts";
import { isImage } from "../../core/media.ts";
import { storable } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Authenticated } from "./authenticated.ts";
import { answerWith, jsonBody } from "./body.ts";

type Call = (context: Context<Authenticated>, name: string, input: unknown) => Promise<unknown>;

/** Whatever an attachment holds, a browser runs none of it: an image is drawn, and anything else is only saved. */
const inertHeaders = (name: string, mediaType: string) => ({
  "Content-Type": isImage(mediaType) ? mediaType : "application/octet-stream",
  "Content-Disposition": `${isImage(mediaType) ? "inline" : "attachment"}; filename*=UTF-8''${encodeURIComponent(storable(name)).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)}`,
  "Content-Security-Policy": "default-src 'none'; sandbox",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Cache-Control": "private, no-store",
});

export function serveAttachments(app: Hono<Authenticated>, limits: Limits, call: Call): void {
  // An upload is the one request that may be larger than the limit on requests. Base64 adds a third.
  const forUpload = { ...limits, request: limits.request + Math.ceil((limits.attachment * 4) / 3) };
  app.post("/api/ops/attachment_add", async (context) => {
    const isOwner = context.get("actor").role === "owner";
    const input = await jsonBody(context.env.incoming, isOwner ? forUpload : limits).catch((error) => {
      throw isOwner && codeOf(error) === "too-large" ? pastLimit(limits, "attachment", "The file") : error;
    });
    return answerWith(context.env.outgoing, await call(context, "attachment_add", input));
  });
  app.get("/api/attachments/:id", async (context) => {
    const found = await call(context, "attachment_get", { attachment_id: context.req.param("id") });
    const { name, mediaType, contentBase64 } = found as OutputOf<"attachment_get">;
    return context.body(Buffer.from(contentBase64, "base64"), 200, inertHeaders(name, mediaType));
  });
}
