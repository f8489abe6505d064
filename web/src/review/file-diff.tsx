import { common, createLowlight } from "lowlight";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import {
  type ChangeData,
  Decoration,
  Diff,
  getChangeKey,
  Hunk,
  type HunkData,
  markEdits,
  parseDiff,
  type RenderGutter,
  tokenize,
  type ViewType,
} from "react-diff-view";
import { plural } from "../../../src/core/text.ts";
import { Button } from "../ui/button.tsx";
import { hunkInWords } from "../ui/diff.tsx";
import { visible } from "../ui/markdown.tsx";
import "react-diff-view/style/index.css";
import "./diff.css";
import type { OutputOf } from "../../../src/domain/all-operations.ts";

export type ChangedFile = OutputOf<"graph_diff">["files"][number];

/** A line, in the file as the graph leaves it or, if the graph removed it, as it was. */
export interface Line {
  line: number;
  side: "new" | "old";
}

const lowlight = createLowlight(common);

/** The diff library asks for Prism's interface, which gives the same kind of tree. */
const highlighter = { highlight: (text: string, language: string) => lowlight.highlight(language, text).children };

/** Past these, a file waits to be asked for, and is then shown without colours. */
const LARGE = { lines: 800, characters: 100_000 };

const lineOf = (change: ChangeData): Line =>
  change.type === "normal"
    ? { line: change.newLineNumber, side: "new" }
    : { line: change.lineNumber, side: change.type === "insert" ? "new" : "old" };

/** The path in a diff's own heading may hold anything, so only its hunks are parsed. */
function hunksOf({ diff }: ChangedFile): HunkData[] {
  const start = diff.search(/^@@/m);
  return start < 0
    ? []
    : (parseDiff(`diff --git a/f b/f\n--- a/f\n+++ b/f\n${visible(diff.slice(start))}`, { nearbySequences: "zip" })[0]
        ?.hunks ?? []);
}

/** The library fills the lines between hunks with blanks, so a change far down a long file is costly to colour too. */
function tokensOf({ path, diff }: ChangedFile, hunks: HunkData[]) {
  if (diff.length > LARGE.characters || (hunks.at(-1)?.newStart ?? 0) > 20_000) return undefined;
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const enhancers = [markEdits(hunks, { type: "block" })];
  return tokenize(
    hunks,
    lowlight.registered(language) ? { enhancers, highlight: true, refractor: highlighter, language } : { enhancers },
  );
}

interface FileDiffProps {
  file: ChangedFile;
  view: ViewType;
  /** Without it, lines take no comments. */
  onComment?: ((line: Line) => void) | undefined;
  /** What is shown under a line, if anything is. */
  under(line: Line): ReactNode;
}

function Hunks({ file, view, onComment, under }: FileDiffProps) {
  const hunks = useMemo(() => hunksOf(file), [file]);
  const tokens = useMemo(() => tokensOf(file, hunks), [file, hunks]);
  if (hunks.length === 0)
    return <p className="px-3 py-2 text-muted">{file.diff.split("\n").slice(1).join(" ") || "It is empty."}</p>;
  const widgets = Object.fromEntries(
    hunks
      .flatMap(({ changes }) => changes.map((change) => [getChangeKey(change), under(lineOf(change))]))
      .filter(([, shown]) => shown),
  );
  const gutter: RenderGutter = ({ change, side, renderDefault }) => {
    const own = lineOf(change);
    if (!onComment || side !== own.side) return renderDefault();
    return (
      <button
        type="button"
        className="w-full text-right hover:text-accent hover:underline"
        aria-label={`Comment on ${side === "old" ? "removed " : ""}line ${own.line}`}
        onClick={() => onComment(own)}
      >
        {own.line}
      </button>
    );
  };
  return (
    <Diff
      viewType={view}
      diffType={({ added: "add", deleted: "delete", modified: "modify" } as const)[file.status]}
      hunks={hunks}
      tokens={tokens}
      widgets={widgets}
      renderGutter={gutter}
      optimizeSelection
    >
      {(all) =>
        all.flatMap((hunk) => [
          <Decoration key={`heading ${hunk.content}`}>
            <div className="bg-side px-3 py-0.5 font-mono text-muted">{hunkInWords(hunk.content)}</div>
          </Decoration>,
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}

/** A file is parsed and drawn only once it comes near the screen, which keeps a diff of hundreds quick. */
export function FileDiff(props: FileDiffProps) {
  const { diff } = props.file;
  const lines = useMemo(() => diff.split("\n").length, [diff]);
  const isLarge = lines > LARGE.lines || diff.length > LARGE.characters;
  const [isShown, setShown] = useState(false);
  const placeholder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!placeholder.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setShown(true),
      { root: placeholder.current.closest("main"), rootMargin: "800px" },
    );
    observer.observe(placeholder.current);
    return () => observer.disconnect();
  }, []);
  if (isShown) return <Hunks {...props} />;
  if (!isLarge) return <div ref={placeholder} style={{ height: `${Math.max(lines - 4, 1) * 1.25}rem` }} />;
  return (
    <div className="row justify-center p-3">
      <Button onClick={() => setShown(true)}>Show {plural(lines, "line")}</Button>
    </div>
  );
}
