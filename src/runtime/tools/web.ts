import { MIMEType } from "node:util";
import { z } from "zod";
import { SECOND, withTimeout } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { clip, quote } from "../../core/text.ts";
import { inThread } from "../../core/threads.ts";
import { commandSettingsOf } from "../../domain/teams/command-settings.ts";
import type { WebPage } from "../../workspace/network/web-page.ts";
import type { Turn } from "../turns/turn.ts";
import { defineTool, mediaOutput, pageInWords } from "./tool.ts";

function decoded({ url, contentType, body }: WebPage) {
  try {
    const type = new MIMEType(contentType || "text/plain");
    const text = new TextDecoder(type.params.get("charset") ?? "utf-8").decode(body);
    if (!text.includes("\0")) return { text, isHtml: /html/.test(type.subtype) };
  } catch {
    // A type or a character set that nobody knows is no text either.
  }
  throw new Refusal("invalid", `${url} is not text or an image. Its type is ${quote(clip(contentType, 80))}.`);
}

/** A large page takes seconds to convert, and a page can be written to take far longer. */
const CONVERSION_TIME = 30 * SECOND;

async function textOf(page: WebPage, signal: AbortSignal): Promise<string> {
  const [{ text, isHtml }, { url }] = [decoded(page), page];
  if (!isHtml) return text;
  return inThread<string>(
    "runtime/tools/page-text.worker.js",
    { html: text, url },
    withTimeout(signal, CONVERSION_TIME),
  ).catch((error) => {
    signal.throwIfAborted();
    throw new Refusal("too-large", `${url} is too intricate to be turned into text.`).because(error);
  });
}

/** A long page is read in parts, for which the operator is not asked again. */
const lastPages = new WeakMap<Turn, { asked: string; heading: string; text: string }>();

export const fetchPage = defineTool({
  name: "fetch_page",
  description: "Read a web page as text. A site that commands cannot reach needs the operator's approval.",
  input: z.object({ url: z.string().trim().max(4000), from: z.number().int().min(0).optional() }),
  async run({ turn }: { turn: Turn }, { url: written, from = 0 }, signal) {
    const { getPage, isListed, pageUrl } = await import("../../workspace/network/web-page.ts");
    const list = commandSettingsOf(turn.input.team).network ?? [];
    const url = pageUrl(list, written);
    let last = lastPages.get(turn);
    if (from === 0 || last?.asked !== url.href) {
      const action = { tool: "fetch_page", input: { url: url.href }, preview: url.href };
      if (!isListed(list, url)) await turn.requireApproval(action, `fetch ${url.href}`, signal);
      const page = await getPage(list, url, turn.runtime.settings.env, signal);
      const picture = mediaOutput(page.url, page.body);
      if (picture) return picture;
      last = { asked: url.href, heading: `${page.url} answered ${page.status}.`, text: await textOf(page, signal) };
      lastPages.set(turn, last);
    }
    return `${last.heading}\n${pageInWords("web-page", last.text, from)}`;
  },
});
