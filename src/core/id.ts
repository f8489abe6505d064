import { createHash, randomBytes, randomInt } from "node:crypto";

let lastTick = 0;

/** Ids sort in the order they were made, so lists page by id. They are short because models copy them. */
export function newId(prefix: string, after?: string): string {
  const floor = after ? Number.parseInt(after.slice(-15, -4), 32) : 0;
  lastTick = Math.max(lastTick + 1, floor + 1, Date.now() * 1024);
  const noise = randomInt(32 ** 4).toString(32);
  return `${prefix}_${lastTick.toString(32).padStart(11, "0")}${noise.padStart(4, "0")}`;
}

export const newSecret = (kind: "owner" | "minted" | "turn" | "browser" | "peer") =>
  `troupe_${kind}_${randomBytes(32).toString("base64url")}`;

/** A minted token in TROUPE_TOKEN, even a revoked one, must never pass for the owner's. */
export const isMinted = (token: string) => token.startsWith("troupe_minted_");

export const digest = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex");
