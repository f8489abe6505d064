/** By the first word of its key, whether what the tab keeps there holds anything that was typed. */
const holdsText: Record<string, (kept: string) => boolean> = {
  form: (kept) => kept !== "{}",
  post: (kept) => JSON.parse(kept).text.trim() !== "",
  prompt: (kept) => JSON.parse(kept).trim() !== "",
  reply: (kept) => kept.trim() !== "",
};

/** A draft is kept only for as long as its tab, so the browser asks before that closes. */
export function guardDrafts(): void {
  addEventListener("beforeunload", (event) => {
    const hasDraft = Object.entries(sessionStorage).some(([key, kept]) => holdsText[key.split(" ", 1).join()]?.(kept));
    if (hasDraft) event.preventDefault();
  });
}
