import { COORDINATOR, SCRIBE } from "../../core/actor.ts";
import type { Folder } from "../../core/folder.ts";
import { digest } from "../../core/id.ts";
import type { SliceRunner } from "../kernel/slices.ts";
import { inSlices } from "../kernel/slices.ts";
import type { Author } from "../knowledge/authorship.ts";
import { entriesOf } from "../knowledge/decisions/entries.ts";
import { submitEntry } from "../knowledge/decisions/submissions.ts";
import { screenRecord } from "../knowledge/held-records.ts";
import type { Roster } from "./bylines.ts";
import { spellControls } from "./record-marks.ts";
import type { FoundEntry } from "./record-parser.ts";
import { readInboxFile } from "./record-parser.ts";
import { folderKey } from "./roster-parser.ts";

const INBOX = ".squad/decisions/inbox";

export interface InboxFile {
  path: string;
  entry: FoundEntry;
}

export function rosterOf(names: string[]): Roster {
  const byKey = new Map([COORDINATOR, SCRIBE, ...names].reverse().map((name) => [folderKey(name), name]));
  return (name) => byKey.get(folderKey(name));
}

export function readInbox(workspace: Folder, roster: Roster): InboxFile[] {
  const slugs = new Set<string>();
  return workspace.list(INBOX).flatMap((file) => {
    const path = `${INBOX}/${file}`;
    if (file.startsWith(".")) return [];
    if (!/\.(md|markdown)$/i.test(file)) workspace.skip(path, "It is not a Markdown file.");
    const entry = /\.(md|markdown)$/i.test(file) && workspace.read(path, (text) => readInboxFile(file, text, roster));
    if (!entry) return [];
    if (slugs.has(entry.slug)) entry.slug += `--${digest(file).slice(0, 6)}`;
    slugs.add(entry.slug);
    return [{ path, entry }];
  });
}

/** Adds the proposals that the inbox lacks. One that it has, open or closed, is left as it is. */
export async function importInbox(
  transaction: SliceRunner,
  workspace: Folder,
  files: InboxFile[],
): Promise<{ proposals: number; unchanged: number }> {
  const counts = { proposals: 0, unchanged: 0 };
  await inSlices(transaction, files, async (context, { path, entry }) => {
    const { slug, title, content, rationale } = entry;
    const existing = await entriesOf(context).select("content").where("slug", "=", slug).executeTakeFirst();
    if (existing) {
      counts.unchanged++;
      if (spellControls(existing.content).trim() !== spellControls(content))
        workspace.skip(path, `The inbox already has ${slug}, with another text, and keeps it.`);
      return;
    }
    const vetted = workspace.attempt(path, () => ({
      suspicion: screenRecord(context, IMPORTER, "It", [title, content, rationale]),
    }));
    if (!vetted) return;
    await submitEntry(context, { ...entry, handle: `file:${slug}`, provenance: "legacy" }, vetted.suspicion);
    counts.proposals++;
  });
  return counts;
}

export const IMPORTER: Author = { name: "import", provenance: "legacy" };
