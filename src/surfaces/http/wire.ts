import type { ErrorCode } from "../../core/errors.ts";

export type Answer = { ok: true; value: unknown } | { ok: false; error: { code: ErrorCode; message: string } };

/** Sent by `troupe mcp` when it relays a model's call. It can only take authority away. */
export const VIA_MODEL_HEADER = "troupe-via-model";
