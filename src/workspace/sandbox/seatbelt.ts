import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { Refusal } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import { shellWord } from "../../core/shell-words.ts";
import type { Argv } from "../processes/tether.ts";
import type { Confinement } from "./confinement.ts";

// The macOS sandbox. The library's manager holds one configuration for the whole process, and teams differ, so its
// profile generator is called directly, with everything that the manager would have supplied.

const DEVICES = ["/dev/stdout", "/dev/stderr", "/dev/null", "/dev/tty", "/dev/dtracehelper", "/dev/autofs_nowait"];

/**
 * The generator forbids writing `.git/config`, `.vscode` and the like anywhere below the current folder. That has nothing
 * to do with where the command runs, so it is called from a folder that holds no work.
 */
function outsideAnyWorkspace<T>(work: () => T): T {
  const current = process.cwd();
  process.chdir("/dev");
  try {
    return work();
  } finally {
    process.chdir(current);
  }
}

export function seatbeltCommand(argv: Argv, { writable, readOnly, hidden, temporary, network }: Confinement): Argv {
  const own = [...writable, ...(temporary ? [temporary] : [])];
  const unusable = [...own, ...hidden].find((path) => /[*?[\]]/.test(path));
  if (unusable) throw new Refusal("invalid", `The sandbox cannot confine ${unusable}, which has *, ?, [ or ] in it.`);
  // The generator sets TMPDIR to a folder of its own, which nothing makes.
  const command = `${temporary ? `TMPDIR=${shellWord(temporary)} ` : ""}exec ${argv.map(shellWord).join(" ")}`;
  const wrapped = outsideAnyWorkspace(() =>
    wrapCommandWithSandboxMacOS({
      command,
      binShell: "/bin/sh",
      readConfig: { denyOnly: hidden },
      writeConfig: {
        allowOnly: [...DEVICES, ...own],
        // Here a denial wins over any permission, however deep that lies.
        denyWithinAllow: [...readOnly.filter((path) => !own.some((inner) => isWithin(path, inner))), ...hidden],
      },
      needsNetworkRestriction: network !== "all",
      allowLocalBinding: true,
      allowUnixSockets: own,
      allowGitConfig: true,
      allowPty: true,
      // Go and other programs verify certificates through the system's trust service.
      enableWeakerNetworkIsolation: true,
    }),
  );
  return ["/bin/sh", "-c", `exec ${wrapped}`];
}
