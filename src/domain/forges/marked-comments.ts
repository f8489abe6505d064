// Each of the host's comments starts with a hidden mark. That is how one is found again after a crash or a lost answer, and how
// it is told from a person's, who may have the same login.

import { SECOND } from "../../core/clock.ts";
import { ForgeRefusal, RateLimited } from "./api/client.ts";
import type { Comment } from "./api/forge.ts";
import type { ForgeLink } from "./connection.ts";
import type { ForgeJob } from "./jobs.ts";
import { entriesOf, saveEntry } from "./jobs.ts";

/** How long a forge may still be at work on a request whose answer never came. */
const SETTLING = 30 * SECOND;

export const markOf = (kind: string, id: string) => `<!-- troupe ${kind} ${id} -->`;

/** Anybody can copy a mark, so only those of the token's own account count. */
export const findMarked = ({ site }: ForgeLink, comments: Comment[], mark: string) =>
  comments.find(({ author, body }) => author === site.login && body.startsWith(mark));

interface Posting {
  key: string;
  mark: string;
  text: string;
  /** Read in this poll. */
  present: Comment[];
  send(body: string): Promise<unknown>;
}

/** Sends a comment unless it is there. False if it may be on its way, so that a later poll must look again. */
export async function postOnce(
  link: ForgeLink,
  job: ForgeJob,
  { key, mark, text, present, send }: Posting,
): Promise<boolean> {
  const { change } = link.steps;
  const save = (status: "due" | "done", sent_at: number | null) =>
    change((context) => saveEntry(context, job, { key, status, sent_at }));
  if (!findMarked(link, present, mark)) {
    const maySend = await change(async (context) => {
      const sentAt = (await entriesOf(context, job).where("key", "=", key).executeTakeFirst())?.sent_at;
      if (sentAt && context.now < sentAt + SETTLING) return false;
      await saveEntry(context, job, { key, status: "due", sent_at: context.now });
      return true;
    });
    if (!maySend) return false;
    await send(`${mark}\n${text}`).catch(async (error) => {
      const wasRefused = error instanceof ForgeRefusal || error instanceof RateLimited;
      await save("due", wasRefused ? null : link.steps.services.clock.now());
      throw error;
    });
  }
  await save("done", null);
  return true;
}
