import { Excerpt } from "../ui/excerpt.tsx";
import { hostWords } from "../ui/host-words.ts";
import { Code, Markdown } from "../ui/markdown.tsx";
import { Fold } from "../ui/page.tsx";

/** The host wraps a goal in its instructions to the Coordinator, and posts it as the operator. */
const PLANNING = /^Draft a task graph for this goal with graph_create\..*?\nThe goal:\n/s;

const AsSent = ({ text }: { text: string }) => (
  <Fold summary={<span className="text-xs">The whole message, as sent</span>}>
    <Code>{text}</Code>
  </Fold>
);

/** What a message says to its reader here. What the host wrote for a model is folded away. */
export function MessageText({ from, text }: { from: string; text: string }) {
  if (from === "operator" && PLANNING.test(text))
    return (
      <>
        <Markdown>{`**Goal to plan:** ${text.replace(PLANNING, "")}`}</Markdown>
        <AsSent text={text} />
      </>
    );
  if (from === "host") {
    const [opening = "", ...more] = text.split("\n\n");
    return (
      <div className="text-muted">
        <Markdown>{hostWords(opening, { keepsLinks: true })}</Markdown>
        {more.length > 0 && <AsSent text={text} />}
      </div>
    );
  }
  const isContract = /^Contract ct_\w+ version \d+, /.test(text);
  return isContract ? (
    <Excerpt>{text.replace(/ Read it with team_contracts\.$/, "")}</Excerpt>
  ) : (
    <Markdown>{text}</Markdown>
  );
}
