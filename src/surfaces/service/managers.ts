import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/home.ts";
import type { ServiceDefinition } from "./definitions.ts";
import { LABEL, launchdAgent, systemdUnit } from "./definitions.ts";
export interface ServiceManager {
  file: string;
  render(definition: ServiceDefinition): string;
  /** Each is a list of commands, run in order. */
  probe: string[][];
  start: string[][];
  stop: string[][];
  /** What undoes `start` for later logins, before the file is removed. */
  forget: string[][];
  /** Without it, the host's log is a file. */
  logs?(lines: number, follows: boolean): string[];
  advice: string;
}

function systemd(env: Environment, home: string): ServiceManager {
  const unit = `${LABEL}.service`;
  const systemctl = (...args: string[]) => ["systemctl", "--user", ...args];
  return {
    file: join(env.XDG_CONFIG_HOME || join(home, ".config"), "systemd", "user", unit),
    render: systemdUnit,
    probe: [systemctl("daemon-reload")],
    start: [systemctl("enable", unit), systemctl("restart", unit)],
    stop: [systemctl("stop", unit)],
    forget: [systemctl("disable", unit)],
    logs: (lines, follows) => [
      "journalctl",
      `--user-unit=${unit}`,
      `--lines=${lines}`,
      "--no-pager",
      "--output=cat",
      ...(follows ? ["--follow"] : []),
    ],
    advice: "It stops when you log out, unless you run: loginctl enable-linger",
  };
}

function launchd(home: string): ServiceManager {
  const [file, domain] = [join(home, "Library", "LaunchAgents", `${LABEL}.plist`), `gui/${process.getuid?.()}`];
  return {
    file,
    render: launchdAgent,
    probe: [["launchctl", "print", domain]],
    start: [["launchctl", "bootstrap", domain, file]],
    stop: [["launchctl", "bootout", `${domain}/${LABEL}`]],
    forget: [],
    advice: "It runs while you are logged in, and the Mac is awake.",
  };
}

export function serviceManager(env: Environment): ServiceManager | undefined {
  const home = env.HOME ?? homedir();
  if (process.platform === "linux") return systemd(env, home);
  return process.platform === "darwin" ? launchd(home) : undefined;
}

/** Returns what went wrong, if anything did. */
export async function runAll(commands: string[][], env: Environment): Promise<string | undefined> {
  const { execa } = await import("execa");
  for (const [program = "", ...args] of commands) {
    const { failed, stderr, code } = await execa(program, args, { env, extendEnv: false, reject: false });
    if (failed)
      return code === "ENOENT"
        ? `${program} is not installed`
        : `${[program, ...args].join(" ")} said: ${stderr.trim()}`;
  }
  return undefined;
}
