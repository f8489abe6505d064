import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import split from "split2";
import { pick, scrubbed } from "../../../core/environment.ts";
import type { Settings } from "../../../core/settings.ts";
import { storable } from "../../../core/text.ts";
import { HeadAndTail } from "../../../workspace/commands/head-and-tail.ts";
import { hostPath } from "../../../workspace/processes/programs.ts";
import { type Argv, NOT_STARTED, tethered } from "../../../workspace/processes/tether.ts";
import type { CliRun } from "./coding-agent.ts";
import { type Cli, notInstalled, tooOld } from "./diagnosis.ts";
import { isOlder, versionIn } from "./releases.ts";

/** What a CLI needs to find the user's own login and reach the network. None of it is billed by the token. */
const LOGIN =
  /^(CLAUDE_CONFIG_DIR|CLAUDE_CODE_OAUTH_TOKEN|CODEX_HOME|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|DO_NOT_TRACK|DISABLE_(TELEMETRY|AUTOUPDATER|ERROR_REPORTING)|CLAUDE_CODE_DISABLE_\w+|OPENCODE_DISABLE_\w+)$/i;

/** An API key would be billed instead of the subscription, so it is passed on only if TROUPE_CLI_ENV names it. */
export function cliEnvironment({ env, cliEnv }: Settings): Record<string, string> {
  const chosen = Object.fromEntries(
    cliEnv.filter((name) => !name.startsWith("TROUPE_")).map((name) => [name, env[name]]),
  );
  const own = { ...scrubbed(env), ...pick(env, LOGIN), ...pick(chosen, /./) };
  const NO_PROXY = [own.NO_PROXY ?? own.no_proxy, "127.0.0.1", "localhost", "::1"].filter(Boolean).join(",");
  return { ...own, PATH: hostPath(env).join(delimiter), NO_PROXY, no_proxy: NO_PROXY };
}

/**
 * For a CLI that runs outside the sandbox. It would run git in its folder by itself, and git there runs whatever the member
 * has put in its settings. So the git that it finds sees no repository. Commands get variables of their own.
 */
export function unconfinedEnvironment({ turn, privateFolder }: CliRun): Record<string, string> {
  const [env, bin] = [cliEnvironment(turn.runtime.settings), join(privateFolder, "bin")];
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "git"), "#!/bin/sh\necho 'fatal: not a git repository' >&2\nexit 128\n", { mode: 0o700 });
  // GIT_DIR is for a git that is not looked up on PATH. It is not enough, since Claude Code unsets it.
  return { ...env, PATH: `${bin}${delimiter}${env.PATH}`, GIT_DIR: join(bin, "no-repository") };
}

const GRACE_MS = 3000;

/** Starts a CLI that cannot outlive its job. */
export function startCli(run: CliRun, argv: Argv, env: Record<string, string> = unconfinedEnvironment(run)) {
  run.signal.throwIfAborted();
  const [file, ...args] = tethered(argv);
  const child = execa(file, args, {
    cwd: run.place.root,
    env,
    extendEnv: false,
    buffer: false,
    reject: false,
    cancelSignal: run.signal,
  });
  const complaints = new HeadAndTail(2000);
  child.stderr.setEncoding("utf8").on("data", (text: string) => complaints.add(text));
  child.stdin.on("error", () => {});
  const exited = once(child, "exit").catch(() => {});

  return {
    stdin: child.stdin,
    stdout: child.stdout,
    /** Lets it save its conversation and go, ends it if it does not, and says how it went. */
    async finish() {
      child.stdin.end();
      child.stdout.resume();
      const impatience = setTimeout(() => child.kill(), GRACE_MS);
      await exited;
      clearTimeout(impatience);
      const abandon = setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], GRACE_MS);
      const { exitCode } = await child;
      clearTimeout(abandon);
      return { exitCode, stderr: storable(stripVTControlCharacters(String(complaints))).trim() };
    },
  };
}

/** CLIs mix warnings into their output, so a line that is not a JSON object is passed over. */
export async function* jsonLines<Line>(input: Readable): AsyncGenerator<Line> {
  // Node's readline also ends a line at U+2028, which JSON leaves as it is.
  const lines = input.pipe(split());
  input.once("close", () => lines.end());
  for await (const line of lines) {
    if (!line.startsWith("{")) continue;
    let parsed: Line;
    try {
      parsed = JSON.parse(line);
    } catch {
      continue;
    }
    yield parsed;
  }
}

const recentEnough = new Set<string>();

export async function checkVersion(run: CliRun, cli: Cli, bin: string, { oldest = "0" }): Promise<void> {
  if (recentEnough.has(bin)) return;
  const child = startCli(run, [bin, "--version"]);
  const said = new HeadAndTail(2000);
  child.stdin.end();
  for await (const text of child.stdout.setEncoding("utf8")) said.add(text);
  if ((await child.finish()).exitCode === NOT_STARTED) throw notInstalled(cli, bin);
  const version = versionIn(String(said));
  if (!version) return;
  if (isOlder(version, oldest)) throw tooOld(cli, `It is ${version}, and ${oldest} or later is needed.`);
  recentEnough.add(bin);
}
