import ms from "ms";
import { excerptNote } from "../../../core/excerpt-note.ts";
import { newId } from "../../../core/id.ts";
import { clip, lengthWithin, listOf, quote, storable } from "../../../core/text.ts";
import type { ShellCommand } from "../../../workspace/commands/launch.ts";
import type { Place } from "../../../workspace/commands/place.ts";
import { runShell } from "../../../workspace/commands/shell.ts";
import { PACKAGES } from "../../../workspace/network/network-list.ts";
import type { Services, Team } from "../../kernel/context.ts";
import { teamTransaction } from "../../kernel/context.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";

export interface CommandContext {
  services: Services;
  team: Team;
  signal?: AbortSignal | undefined;
}

interface TeamCommand {
  command: string;
  place: Place;
  /** Default: the team's list. */
  network?: readonly string[] | "all";
  neighbours?: ShellCommand["neighbours"];
  /** Who ran it, if not the host. */
  member?: string;
  /** How many characters of its output to return. */
  excerpt: number;
  /** The most bytes that the reader has room for, if that may be less. */
  room?: number;
}

export function shellCommandFor(
  team: Team,
  { command, place, network, neighbours }: Omit<TeamCommand, "excerpt">,
): ShellCommand {
  const settings = commandSettingsOf(team);
  return { command, place, neighbours, teamId: team.id, env: settings.env, network: network ?? settings.network ?? [] };
}

/** Runs a command with the team's variables, caches and network. Output that is too long to return is stored. */
export async function runTeamCommand({ services, team, signal }: CommandContext, request: TeamCommand) {
  const { command, member = null } = request;
  const { output, ...result } = await runShell({ ...services, signal }, shellCommandFor(team, request));
  const hasFailed = result.exitCode !== 0 || result.timedOut;
  const whole = output.whole();
  const excerpt = output.excerpt(Math.min(request.excerpt, lengthWithin(whole, request.room ?? Infinity)), hasFailed);
  const id = whole === excerpt ? undefined : newId("out");
  if (id) {
    const row = { id, team_id: team.id, member, command: storable(command), text: whole };
    await teamTransaction(services, team.id, ({ tx, now }) =>
      tx
        .insertInto("outputs")
        .values({ ...row, at: now })
        .execute(),
    );
  }
  // The notes come first, since whoever shows the output may cut it again.
  const notes = [
    id && excerptNote(id, whole.length),
    result.refusedHosts.length > 0 &&
      `[The sandbox refused to connect to ${listOf(result.refusedHosts)}. Only the operator can add to the team's network list.]`,
  ];
  return { ...result, hasFailed, outputId: id, output: [...notes.filter(Boolean), excerpt].join("\n") };
}

export interface Verification {
  /** Undefined if all went well. */
  failure: string | undefined;
  output: string;
  outputId?: string | undefined;
}

/** The most of a check's output that goes on the record and to the member. */
const CHECK_CHARACTERS = 16_000;

/** Runs the team's setup or a check. Setup can always install packages, and with no network list it can reach anything. */
export async function runOwnerCommand(
  context: CommandContext,
  kind: "setup" | "check",
  command: string | null,
  place: Place,
): Promise<Verification> {
  if (!command) return { failure: undefined, output: "" };
  const list = commandSettingsOf(context.team).network;
  const network = kind === "check" ? undefined : list ? [...list, PACKAGES] : "all";
  const run = () => runTeamCommand(context, { command, place, network, excerpt: CHECK_CHARACTERS });
  let result = await run();
  // A sleep breaks connections and the tests' own time limits, which says nothing about the work.
  if (result.hasFailed && result.slept && !result.timedOut) result = await run();
  const { hasFailed, timedOut, exitCode, output, outputId } = result;
  const ending = timedOut
    ? `ran past ${ms(context.services.settings.commandTimeout, { long: true })}`
    : `exited with ${exitCode}`;
  return { failure: hasFailed ? `The ${kind} ${quote(clip(command, 200))} ${ending}.` : undefined, output, outputId };
}
