// What the operator has done on a review page and not sent. It is kept in the browser, so that a reload loses none of it.

import { useKeptJson } from "../ui/kept-state.ts";
import type { ChangedFile, Line } from "./file-diff.tsx";

export type LineComment = Line & { path: string; text: string };

export const isOn =
  (path: string, { line, side }: Line) =>
  (comment: LineComment) =>
    comment.path === path && comment.line === line && comment.side === side;

/** `head` is the commit that the line comments were written on. */
export const useComments = (graphId: string) =>
  useKeptJson<{ whole: string; lines: LineComment[]; head?: string }>(`review ${graphId}`, { whole: "", lines: [] });

/** Git names a file's two versions in the diff's heading, so a file that changes again is no longer seen. */
const versionOf = ({ diff }: ChangedFile) => /^index \w+\.\.(\w+)/m.exec(diff)?.[1] ?? diff.slice(0, 300);

export function useSeenFiles(graphId: string) {
  const [seen, setSeen] = useKeptJson<Record<string, string>>(`seen ${graphId}`, {});
  return {
    isSeen: (file: ChangedFile) => seen[file.path] === versionOf(file),
    markSeen: (file: ChangedFile, isSeen: boolean) =>
      setSeen((before) => ({ ...before, [file.path]: isSeen ? versionOf(file) : "" })),
  };
}
