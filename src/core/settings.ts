import { resolve } from "node:path";
import { z } from "zod";
import { DAY, HOUR, SECOND } from "./clock.ts";
import { Refusal } from "./errors.ts";
import { backend, describeIssues, duration, model, positiveDuration } from "./fields.ts";
import { type Environment, homeOf } from "./home.ts";
import { type Limits, limitTable } from "./limits.ts";

const whole = z.coerce.number("must be a whole number").int("must be a whole number").min(1);

function parse<T>(env: Environment, variable: string, schema: z.ZodType<T>): T {
  const result = schema.safeParse(env[variable]?.trim() || undefined);
  if (!result.success) throw new Refusal("invalid", `${variable}: ${describeIssues(result.error)}`);
  return result.data;
}

const webUrl = z.url({ protocol: /^https?$/ });

const words = (list: string | undefined): string[] => list?.match(/[^\s,]+/g) ?? [];

/** `MODEL=TOKENS` sets one model's window. A number alone sets that of all others, and is kept under "". */
const windows = z
  .string()
  .optional()
  .transform((list) => words(list).map((entry) => (entry.includes("=") ? entry.split("=") : ["", entry])))
  .pipe(
    z.array(
      z.tuple([
        z.union([z.literal(""), model]),
        z.string().pipe(z.coerce.number<string>("must be a whole number").int().min(1)),
      ]),
    ),
  )
  .transform((entries) => new Map(entries));

/** A relative path is fixed now, so that it cannot come to mean a file in some workspace. */
const executable = (path: string | undefined) => (path && /[/\\]/.test(path) ? resolve(path) : path || undefined);

export function readSettings(env: Environment) {
  const limits = Object.entries(limitTable).map(([limit, { setting, value }]) => [
    limit,
    parse(env, setting, whole.default(value)),
  ]);
  const postgresUrl = z.string().regex(/^postgres(ql)?:\/\//, "must start with postgres://");
  const publicUrl = parse(env, "TROUPE_PUBLIC_URL", webUrl.optional());
  return {
    env,
    startedIn: process.cwd(),
    home: homeOf(env),
    // Beside the state folder, because members can read nothing inside it.
    worktrees: resolve(env.TROUPE_WORKTREES || `${homeOf(env)}-worktrees`),
    databaseUrl: parse(env, "TROUPE_DATABASE_URL", postgresUrl.optional()),
    backend: parse(env, "TROUPE_BACKEND", backend.exclude(["peer"]).default("native")),
    model: parse(env, "TROUPE_MODEL", model.optional()),
    embeddingModel: parse(
      env,
      "TROUPE_EMBEDDING_MODEL",
      model.refine((name) => !name.startsWith("anthropic/"), "Anthropic has no embedding models").optional(),
    ),
    modelUrl: parse(env, "TROUPE_MODEL_URL", webUrl.optional()),
    concurrency: parse(env, "TROUPE_CONCURRENCY", whole.default(200)),
    cliConcurrency: parse(env, "TROUPE_CLI_CONCURRENCY", whole.default(4)),
    cliEnv: words(env.TROUPE_CLI_ENV),
    claudeBin: executable(env.TROUPE_CLAUDE_BIN) ?? "claude",
    codexBin: executable(env.TROUPE_CODEX_BIN) ?? "codex",
    acpCommand: env.TROUPE_ACP_COMMAND?.trim() || "opencode acp --pure",
    maxSteps: parse(env, "TROUPE_MAX_STEPS", whole.default(100)),
    turnTimeout: parse(env, "TROUPE_TURN_TIMEOUT", positiveDuration.prefault("30m")),
    commandTimeout: parse(env, "TROUPE_COMMAND_TIMEOUT", positiveDuration.prefault("10m")),
    contextTokens: parse(env, "TROUPE_CONTEXT_TOKENS", windows),
    publicUrl,
    allowedHosts: [
      ...words(env.TROUPE_ALLOWED_HOSTS?.toLowerCase()),
      ...(publicUrl ? [new URL(publicUrl).hostname] : []),
    ],
    telegram: {
      token: parse(
        env,
        "TROUPE_TELEGRAM_TOKEN",
        z
          .string()
          .regex(/^\d+:[\w-]+$/, "must be a bot's token, as @BotFather gives it")
          .optional(),
      ),
      apiRoot: parse(env, "TROUPE_TELEGRAM_API", webUrl.default("https://api.telegram.org")).replace(/\/+$/, ""),
    },
    banner: env.TROUPE_BANNER?.trim() || null,
    lease: parse(
      env,
      "TROUPE_LEASE",
      duration.refine((time) => time >= SECOND && time <= HOUR, "must be from 1s to 1h").prefault("20s"),
    ),
    drainTimeout: parse(
      env,
      "TROUPE_DRAIN_TIMEOUT",
      duration.refine((time) => time <= DAY, "must be a day at most").prefault("8s"),
    ),
    retention:
      env.TROUPE_RETENTION?.trim().toLowerCase() === "off"
        ? ("off" as const)
        : parse(env, "TROUPE_RETENTION", positiveDuration.prefault("90d")),
    tracesUrl:
      parse(env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", webUrl.optional()) ??
      parse(env, "OTEL_EXPORTER_OTLP_ENDPOINT", webUrl.optional())?.replace(/\/*$/, "/v1/traces"),
    logLevel: parse(env, "TROUPE_LOG", z.enum(["debug", "info", "warn", "error", "silent"]).default("info")),
    limits: Object.fromEntries(limits) as Limits,
  };
}

export type Settings = ReturnType<typeof readSettings>;
