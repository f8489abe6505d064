import { useCallback } from "react";
import { Failure } from "../api/client.ts";
import { readFailure, useChange } from "../api/queries.ts";
import { fieldErrors, hostWords } from "./host-words.ts";
import { Fold, Notice } from "./page.tsx";

/** The first line is the host's own. Any more is what a check or git printed. */
export function refusalParts(message: string): { words: string; output: string } {
  const [, ofGit] = /^git [\w-]+ failed: (.*)$/s.exec(message) ?? [];
  if (ofGit !== undefined) return { words: "Git could not do this.", output: ofGit };
  const [first = "", ...more] = message.split("\n");
  return { words: hostWords(fieldErrors(first, []).rest), output: more.join("\n") };
}

/** The reader is asked to look at the new version only if it could be read. */
function Outdated() {
  const reload = useChange(async () => {});
  const failure = readFailure();
  if (!failure)
    return (
      <Notice tone="bad">This was changed before your click, so nothing was done. Review it, then try again.</Notice>
    );
  return (
    <Notice
      tone="bad"
      action={
        <button type="button" className="link" onClick={() => reload.mutate()}>
          Reload
        </button>
      }
    >
      This has changed, and reloading it failed. {failure.message}
    </Notice>
  );
}

/** Why the host said no. It comes into view as it appears. */
export function Refusal({ error, className = "" }: { error: Error; className?: string }) {
  const { words, output } = refusalParts(error.message);
  const show = useCallback((element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={show} className={`grid min-w-0 grid-cols-1 gap-2 text-left font-normal ${className}`}>
      {error instanceof Failure && error.isStale ? <Outdated /> : <Notice tone="bad">{words}</Notice>}
      {output && (
        <Fold summary="What it printed">
          <pre className="code max-h-48 overflow-y-auto">{output}</pre>
        </Fold>
      )}
    </div>
  );
}
