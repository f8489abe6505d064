import type { ReactNode } from "react";
import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import highlight from "rehype-highlight";
import breaks from "remark-breaks";
import gfm from "remark-gfm";
import { compact } from "./format.tsx";
import { Fold, Table } from "./page.tsx";
import { Reference, references } from "./references.tsx";

/** What the operator approves must be what the operator sees, so characters that hide or reorder text are spelled out. */
export const visible = (text: string) =>
  text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

export const Code = ({ children }: { children: string }) => <pre className="code">{visible(children.trimEnd())}</pre>;

const Outside = ({ href, children }: { href?: string; children?: ReactNode }) =>
  /^(https?|mailto):/i.test(href ?? "") ? (
    <a href={href} title={href} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  ) : (
    children
  );

/** HTML stays text. An image becomes a link, since loading it would tell its host that the text had been read. */
const components: Components = {
  a: ({ href, children }) =>
    href?.startsWith("#") && typeof children === "string" ? (
      <Reference>{children}</Reference>
    ) : (
      <Outside href={href}>{children}</Outside>
    ),
  img: ({ src, alt }) => <Outside href={src}>Image: {alt || src}</Outside>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  pre: ({ children }) => <pre className="code">{children}</pre>,
  table: ({ children }) => <Table>{children}</Table>,
  h1: "h3",
  h2: "h3",
  h3: "h4",
  h5: "h4",
  h6: "h4",
};

/** JSON that a program wrote on one line is laid out. If it is only a text, it is shown as one. */
function laidOut(block: string, json: string): string {
  try {
    const value = JSON.parse(json);
    if (JSON.stringify(value) !== json) return block;
    return typeof value === "string"
      ? value.replace(/^/gm, "> ")
      : `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;
  } catch {
    return block;
  }
}

export const withJsonLaidOut = (text: string) => text.replace(/^```json\n(.{1,20000})\n```$/gm, laidOut);

/** Parsing is not linear in the worst case, so a long text is cut until the reader asks, and the rest is shown plain. */
const RENDERED = 12_000;

interface MarkdownProps {
  children: string;
  /** Its lines were wrapped by hand, as in a file, so a line end is not a break. */
  isWrapped?: boolean;
}

export const Markdown = memo(({ children: text, isWrapped }: MarkdownProps) => {
  const end = text.length > RENDERED ? text.lastIndexOf("\n", RENDERED) + 1 || RENDERED : text.length;
  const [start, rest] = [text.slice(0, end), text.slice(end)];
  // Nesting this deep is not prose, and would overflow the renderer's stack.
  if (/(?:[>*+-] ?|\d+[.)] |\[){60}/.test(start.replace(/-{3,}|\*{3,}/g, ""))) return <Code>{text}</Code>;
  return (
    <div className="prose">
      <ReactMarkdown
        remarkPlugins={isWrapped ? [gfm] : [gfm, references, breaks]}
        rehypePlugins={[highlight]}
        components={components}
      >
        {start}
      </ReactMarkdown>
      {rest && (
        <Fold summary={`${compact(rest.length)} more characters`}>
          <Code>{rest}</Code>
        </Fold>
      )}
    </div>
  );
});
