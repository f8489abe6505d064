import { useState } from "react";
import { isFailure } from "../api/client.ts";
import { Markdown } from "./markdown.tsx";

export const RACE_LOST =
  "Somebody else changed this while you were editing. Your text is kept. Compare the two, then save again to replace theirs.";

/** Edits from the revision that was shown. After a lost race it shows the winner's text, and the next save is against that. */
export function useRevision<Kept extends { revision: number; content: string }>(
  shown: Kept,
  reread: () => Promise<Kept>,
) {
  const [revision, setRevision] = useState(shown.revision);
  const [winner, setWinner] = useState<Kept>();
  async function save(change: (expected_revision: number) => Promise<unknown>): Promise<void> {
    await change(revision).catch(async (error) => {
      const current = isFailure(error, "conflict") ? await reread() : undefined;
      if (!current || current.revision === revision) throw error;
      setRevision(current.revision);
      setWinner(current);
      throw new Error(RACE_LOST);
    });
  }
  return {
    save,
    theirs: winner && (
      <div className="rounded-md bg-side p-3">
        <p className="meta mb-1">The current text</p>
        <Markdown>{winner.content}</Markdown>
      </div>
    ),
  };
}
