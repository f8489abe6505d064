import type { ReactNode } from "react";
import { plural } from "../../../src/core/text.ts";
import { Button } from "./button.tsx";
import type { Conflict } from "./edits.ts";
import { visible } from "./markdown.tsx";

interface ConflictsProps {
  conflicts: Conflict[];
  /** For a field whose value is not what its user sees. */
  inWords?: ((name: string, value: string) => ReactNode) | undefined;
  onSettle(conflict: Conflict, keep: "theirs" | "yours"): void;
}

/** Both versions of a field that somebody else has saved meanwhile, and the choice between them. One field is shown at a time. */
export const Conflicts = ({ conflicts, inWords, onSettle }: ConflictsProps) =>
  conflicts.slice(0, 1).map((conflict) => {
    const version = (whose: "theirs" | "yours", heading: string, choice: string) => (
      <div className="flex min-w-0 flex-col items-start gap-1.5">
        <p className="meta">{heading}</p>
        <p
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          tabIndex={0}
          className="max-h-[22dvh] w-full flex-1 overflow-y-auto whitespace-pre-wrap rounded-md border bg-card px-2.5 py-1.5"
        >
          {inWords?.(conflict.name, conflict[whose]) ||
            conflict.choices?.[conflict[whose]] ||
            visible(conflict[whose]) || <span className="text-muted">Empty</span>}
        </p>
        <Button pending={false} onClick={() => onSettle(conflict, whose)}>
          {choice}
        </Button>
      </div>
    );
    return (
      <section
        key={conflict.name}
        aria-label={`Conflict in ${conflict.label}`}
        className="grid gap-2 rounded-md border border-warn/30 bg-warn/5 p-3"
      >
        <p role="status">
          <span className="font-medium">{conflict.label}</span> was changed while you were editing. Your text is kept.
          {conflicts.length > 1 && ` ${plural(conflicts.length - 1, "more field")} will follow.`}
        </p>
        <div className="grid grid-cols-2 gap-3">
          {version("theirs", "Saved now", "Use this")}
          {version("yours", "Yours", "Keep mine")}
        </div>
      </section>
    );
  });
