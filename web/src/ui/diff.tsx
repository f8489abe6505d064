import { createTwoFilesPatch } from "diff";
import { useMemo } from "react";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { Badge } from "./badge.tsx";
import { inWords } from "./format.tsx";
import { Code, visible } from "./markdown.tsx";
import { Fold } from "./page.tsx";

const lineLooks: Record<string, string> = { "+": "bg-good/10 text-good", "-": "bg-bad/10 text-bad", "…": "text-muted" };

/** Where a hunk begins, from git's heading for it. */
export const hunkInWords = (heading: string) =>
  heading.replace(
    /^@@ -\S+ \+(\d+)\S* @@ ?(.*)/,
    (_, line, within) => `Line ${Math.max(Number(line), 1)}${within && `, in ${within}`}`,
  );

/** A unified diff, which names its files only if there are several. Runs of like lines share an element, which keeps a large one light. */
export function Diff({ text }: { text: string }) {
  const isOfSeveralFiles = (text.match(/^--- .*\n\+\+\+ .*\n@@ /gm)?.length ?? 0) > 1;
  const hunks = visible(text.slice(isOfSeveralFiles ? 0 : Math.max(text.search(/^@@/m), 0)).trimEnd())
    .replace(/^@@.*/gm, (heading) => `… ${hunkInWords(heading)}`)
    .replace(/^\\ No newline.*/gm, "… No line end follows");
  return (
    <pre className="overflow-hidden whitespace-pre-wrap rounded-md border bg-side py-1.5 font-mono text-xs leading-5">
      {[...`${hunks}\n`.matchAll(/([^\n]?)[^\n]*\n(?:\1[^\n]*\n){0,200}/g)].map(({ 0: run, 1: sign = "", index }) => (
        <span key={index} className={`block px-3 ${lineLooks[sign] ?? ""}`}>
          {run}
        </span>
      ))}
    </pre>
  );
}

export function Comparison({ before, after }: { before: string; after: string }) {
  const patch = useMemo(
    () => createTwoFilesPatch("", "", `${before}\n`, `${after}\n`, "", "", { timeout: 1000 }),
    [before, after],
  );
  if (before === after) return <p className="text-muted">The text is the same.</p>;
  return patch ? <Diff text={patch} /> : <Code>{after}</Code>;
}

export const Changes = ({ changes }: { changes: OutputOf<"task_diff">["changes"] }) =>
  changes.map(({ path, status, diff }) => (
    <Fold
      key={path}
      open={changes.length <= 5}
      summary={
        <>
          <span className="font-mono text-ink text-xs">{path}</span>
          <Badge>{inWords(status)}</Badge>
        </>
      }
    >
      <Diff text={diff} />
    </Fold>
  ));
