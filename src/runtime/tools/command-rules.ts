import ms from "ms";
import { clip, listOf, quote } from "../../core/text.ts";
import { whyAutoAsks } from "../../domain/teams/auto-permission.ts";
import { commandSettingsOf } from "../../domain/teams/command-settings.ts";
import type { TurnInput } from "../../domain/turns/turn-start.ts";
import { unpack } from "../../store/columns.ts";
import { PACKAGES } from "../../workspace/network/network-list.ts";
import { hasSandbox } from "../../workspace/sandbox/sandbox.ts";
import type { Turn } from "../turns/turn.ts";

/** The commands that the owner has set for this member: the team's and the profile's patterns, and the checks. */
export const standingAllowances = ({ team, profile, attemptContext }: TurnInput) => ({
  patterns: [...commandSettingsOf(team).allowedCommands, ...(profile ? unpack(profile.allowed_commands) : [])],
  checks: [...new Set([team.check_command, attemptContext?.node.check])].filter((check) => typeof check === "string"),
});

function writableInWords({ attemptContext }: TurnInput, isAuto: boolean): string {
  if (attemptContext?.attempt.worktree) return "the worktree (git works, but cannot push)";
  return attemptContext && isAuto ? "" : "the workspace (not its .git)";
}

function sandboxInWords(turnInput: TurnInput, isAuto: boolean): string[] {
  const hosts = (commandSettingsOf(turnInput.team).network ?? []).map((it) =>
    it === PACKAGES ? "package registries" : it,
  );
  const writable = [writableInWords(turnInput, isAuto), "package caches", "its own $TMPDIR"];
  return [
    `It can write only to ${listOf(writable.filter(Boolean))}.`,
    `It can reach only its own localhost${hosts.length > 0 ? ` and, by HTTP proxy or port, ${listOf(hosts)}` : ""}. Docker, SSH keys, logins and system installs are closed.`,
  ];
}

/** How a member's commands differ from those in the user's shell, and which need approval. It changes only with the settings. */
export async function commandRules({ input: turnInput, runtime: { settings } }: Turn): Promise<string> {
  const { member, own } = turnInput;
  if (!member.workspace || member.is_system) return "";
  const isAuto = own.permission === "auto" && !(await whyAutoAsks({ ...member, ...own }, settings.env));
  const { patterns, checks } = standingAllowances(turnInput);
  const allowed = clip(listOf([...checks, ...patterns].map(quote)), 2000);
  const isConfined = member.backend !== "acp" && (await hasSandbox(settings.env));
  return [
    `\n\n# Commands\nEach starts afresh in your folder, with no terminal and with CI=${commandSettingsOf(turnInput.team).env.CI ?? "1"}.`,
    `Unless run in the background, it is stopped, with all that it started, when it exits or after ${ms(settings.commandTimeout, { long: true })}.`,
    ...(isConfined ? sandboxInWords(turnInput, isAuto) : []),
    isAuto
      ? "It needs no approval."
      : `It needs the operator's approval${allowed === "none" ? "" : `, except ${allowed}`}.`,
  ].join(" ");
}
