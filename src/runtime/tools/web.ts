import { MIMEType } from "node:util";
import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { clip, quote } from "../../core/text.ts";
import { commandSettingsOf } from "../../domain/teams/command-settings.ts";
import type { WebPage } from "../../workspace/network/web-page.ts";
import type { Turn } from "../turns/turn.ts";
import { defineTool, mediaOutput, pageInWords } from "./tool.ts";

async function readable(html: string, baseUrl: string): Promise<string> {
  const { convert } = await import("html-to-text");
  const pathRewrite = (path: string) => (URL.canParse(path, baseUrl) ? new URL(path, baseUrl).href : path);
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: "a", options: { hideLinkHrefIfSameAsText: true, pathRewrite } },
      { selector: 'a[href^="#"]', format: "inline" },
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["td", "th"].map((selector) => ({
        selector,
        format: "inlineSurround",
        options: { prefix: "| ", suffix: " " },
      })),
      ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
      ...["img", "svg", "nav", "noscript", "template", "title"].map((selector) => ({ selector, format: "skip" })),
    ],
  });
}

async function textOf({ url, contentType, body }: WebPage): Promise<string> {
  try {
    const type = new MIMEType(contentType || "text/plain");
    const text = new TextDecoder(type.params.get("charset") ?? "utf-8").decode(body);
    if (!text.includes("\0")) return /html/.test(type.subtype) ? await readable(text, url) : text;
  } catch {
    // A type or a character set that nobody knows is no text either.
  }
  throw new Refusal("invalid", `${url} is not text or an image. Its type is ${quote(clip(contentType, 80))}.`);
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
      last = { asked: url.href, heading: `${page.url} answered ${page.status}.`, text: await textOf(page) };
      lastPages.set(turn, last);
    }
    return `${last.heading}\n${pageInWords("web-page", last.text, from)}`;
  },
});
