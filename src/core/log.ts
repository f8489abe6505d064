import { type Logger, pino } from "pino";
import { codeOf, messageOf, Refusal } from "./errors.ts";
import type { Settings } from "./settings.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|HEADERS|DATABASE_URL/i;
const SHORTEST_SECRET = 8;
const DEEPEST_CAUSE = 3;
const OWN_SECRET = /troupe_[a-z]+_[\w-]{43}/g;

/** Libraries hang requests, rows and connections on their errors, so only these parts are kept. */
const describe = (error: unknown, depth = 0): object => ({
  message: messageOf(error),
  code: codeOf(error),
  stack: error instanceof Error && !(error instanceof Refusal) ? error.stack : undefined,
  cause: error instanceof Error && error.cause && depth < DEEPEST_CAUSE ? describe(error.cause, depth + 1) : undefined,
});

/** JSON lines on standard error, with every token and key blanked, whichever field it has found its way into. */
export function createLog(
  { env, logLevel }: Settings,
  destination: { write(line: string): void } = process.stderr,
): Logger {
  const secrets = Object.entries(env)
    .filter(([name, value = ""]) => SECRET_NAME.test(name) && value.trim().length >= SHORTEST_SECRET)
    .map(([, value = ""]) => JSON.stringify(value.trim()).slice(1, -1));
  const blank = (line: string) =>
    secrets.reduce((text, secret) => text.replaceAll(secret, "[secret]"), line).replace(OWN_SECRET, "[secret]");
  return pino(
    { level: logLevel, base: undefined, serializers: { err: describe }, hooks: { streamWrite: blank } },
    destination,
  );
}
