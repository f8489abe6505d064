import { Refusal } from "./errors.ts";

const KiB = 1024;
const MiB = 1024 * KiB;

export const limitTable = {
  request: { value: 2 * MiB, unit: "bytes", setting: "TROUPE_MAX_REQUEST_BYTES" },
  message: { value: 128 * KiB, unit: "bytes", setting: "TROUPE_MAX_MESSAGE_BYTES" },
  contract: { value: MiB, unit: "bytes", setting: "TROUPE_MAX_CONTRACT_BYTES" },
  charter: { value: 64 * KiB, unit: "bytes", setting: "TROUPE_MAX_CHARTER_BYTES" },
  file: { value: 16 * MiB, unit: "bytes", setting: "TROUPE_MAX_FILE_BYTES" },
  attachment: { value: 10 * MiB, unit: "bytes", setting: "TROUPE_MAX_ATTACHMENT_BYTES" },
  output: { value: 8 * MiB, unit: "characters", setting: "TROUPE_MAX_OUTPUT_CHARACTERS" },
  reply: { value: MiB, unit: "characters", setting: "TROUPE_MAX_REPLY_CHARACTERS" },
  nesting: { value: 64, unit: "levels of nesting", setting: "TROUPE_MAX_JSON_DEPTH" },
  members: { value: 200, unit: "members", setting: "TROUPE_MAX_MEMBERS" },
  tasks: { value: 20_000, unit: "unfinished tasks", setting: "TROUPE_MAX_TASKS" },
  inFlight: { value: 256, unit: "requests in flight", setting: "TROUPE_MAX_IN_FLIGHT" },
} as const;

export type Limit = keyof typeof limitTable;
export type Limits = Record<Limit, number>;

export const defaultLimits = Object.fromEntries(
  Object.entries(limitTable).map(([limit, { value }]) => [limit, value]),
) as Limits;

export function pastLimit(limits: Limits, limit: Limit, what: string): Refusal {
  const { unit, setting } = limitTable[limit];
  const message = `${what} is past the limit of ${limits[limit].toLocaleString("en")} ${unit} (${setting}).`;
  return new Refusal(limit === "inFlight" ? "busy" : "too-large", message);
}

export function checkSize(limits: Limits, limit: Limit, what: string, text: string): void {
  if (Buffer.byteLength(text) > limits[limit]) throw pastLimit(limits, limit, what);
}

/** Runs before any recursive parser sees the value. NUL is refused because PostgreSQL cannot store it. */
export function checkJson(limits: Limits, value: unknown, depth = 1): void {
  if (typeof value === "string" && value.includes("\0")) {
    throw new Refusal("invalid", "Text cannot hold a NUL character. If it came from a file, save the file as UTF-8.");
  }
  if (typeof value !== "object" || value === null) return;
  if (depth > limits.nesting) throw pastLimit(limits, "nesting", "The JSON");
  for (const child of Object.values(value)) checkJson(limits, child, depth + 1);
}
