export const httpStatus = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  "team-task-conflict": 409,
  "team-rejected": 409,
  "too-large": 413,
  busy: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof httpStatus;

/** A "no" that the caller is meant to read. Any other error is a fault: it is logged and not shown. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }

  /** Keeps the error that led to this one, for the log. Callers are never shown it. */
  because(cause: unknown): this {
    this.cause = cause;
    return this;
  }

  toJSON() {
    return { code: this.code, message: this.message, ...this.details };
  }
}

/** The database is down, full or damaged. That is nobody's mistake, and may pass. */
export class StoreFailure extends Refusal {
  constructor(message: string) {
    super("unavailable", message);
  }
}

/** The system's codes for a write that finds no room: on the disk, in a quota, or under a limit on file size. */
const NO_ROOM = ["ENOSPC", "EDQUOT", "EFBIG"];

export function asRefusal(error: unknown, log: { error(fields: object, message: string): void }): Refusal {
  if (error instanceof StoreFailure) log.error({ err: error }, "the database failed");
  if (error instanceof Refusal) return error;
  const code = codeOf(error);
  if (code && NO_ROOM.includes(code)) {
    log.error({ err: error }, "a file could not be written");
    return new Refusal("unavailable", `The host's disk is full (${code}). Free some space.`).because(error);
  }
  log.error({ err: error }, "unexpected error");
  return new Refusal("internal", "Something went wrong in the host. Its log has the details.").because(error);
}

/** Whatever goes wrong once a caller has gone is no fault worth a line in the log. */
export const callerLeft = () => new Refusal("invalid", "The caller left.");

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** The `code` of a system or driver error, such as `ENOENT`. */
export const codeOf = (error: unknown) => (error instanceof Error && "code" in error ? String(error.code) : undefined);

/** Undefined in place of a refusal. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** For a promise's `catch`. It gives undefined if the host or its database gave no answer. */
export const unlessUnavailable = (error: unknown) =>
  codeOf(error) === "unavailable" ? undefined : Promise.reject(error);
