import { convert } from "html-to-text";
import { answerParent } from "../../core/threads.ts";

answerParent(({ html, url }: { html: string; url: string }) => {
  const pathRewrite = (path: string) => (URL.canParse(path, url) ? new URL(path, url).href : path);
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 1000, ellipsis: "[Cut: the page is nested too deeply.]" },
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
});
