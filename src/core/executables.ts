import { parseCommandString } from "execa";
import which from "which";
import type { Settings } from "./settings.ts";
import type { CodingAgentName } from "./vocabulary.ts";

/** `command` is a profile's own way to start an ACP agent. */
export const executableOf = (
  { claudeBin, codexBin, acpCommand }: Settings,
  agent: CodingAgentName,
  command?: string | null,
) => ({ "claude-code": claudeBin, codex: codexBin, acp: parseCommandString(command ?? acpCommand)[0] ?? "" })[agent];

export const isInstalled = ({ env }: Settings, executable: string) =>
  which.sync(executable, { path: env.PATH ?? "", nothrow: true }) !== null;
