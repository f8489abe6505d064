import { readdirSync } from "node:fs";
import { join } from "node:path";
import { frame } from "../../../core/frame.ts";
import type { Settings } from "../../../core/settings.ts";
import { someOf } from "../../../core/text.ts";
import type { TurnInput } from "../../../domain/turns/turn-start.ts";
import { checkoutsAround, readPlainFile } from "../../../workspace/git/git-folders.ts";
import { placeOf, seatOf } from "../seat.ts";

const MOST_ENTRIES = 40;

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { linux: "Linux", darwin: "macOS", win32: "Windows" };

function branchAt(folder: string): string | undefined {
  const [checkout] = checkoutsAround(folder);
  const head = checkout && readPlainFile(join(checkout.gitDir, "HEAD"))?.toString("utf8", 0, 300);
  return head && (/^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? "none: HEAD is detached");
}

function topLevelOf(folder: string): string {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== ".git")
    .map((entry) => `${entry.name}${entry.isDirectory() ? "/" : ""}`)
    // In a crowded folder it is the hidden files that are left out.
    .sort((a, b) => Number(a.startsWith(".")) - Number(b.startsWith(".")) || (a < b ? -1 : 1));
  return someOf(names, MOST_ENTRIES);
}

/** What a developer sees on opening a terminal. It can change, so it goes with a turn's mail and not in the instructions. */
export function surroundingsPrompt(input: TurnInput, settings: Settings): string {
  if (!input.member.workspace || seatOf(input) === "scribe") return "";
  try {
    const { cwd: folder } = placeOf(input, settings);
    const { attempt } = input.attemptContext ?? {};
    const branch = attempt?.worktree ? (attempt.branch ?? undefined) : branchAt(folder);
    const system = `${SYSTEMS[process.platform] ?? process.platform} ${process.arch}`;
    return `Where you are:\n${frame("workspace", { system, folder, branch, topLevel: topLevelOf(folder) })}`;
  } catch {
    // The turn fails with the cause as soon as it opens its workspace.
    return "";
  }
}
