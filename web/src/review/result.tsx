import { plural } from "../../../src/core/text.ts";
import type { OutputOf } from "../../../src/domain/all-operations.ts";
import { Badge, State } from "../ui/badge.tsx";
import { compact, money } from "../ui/format.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Facts } from "../ui/page.tsx";

type Result = OutputOf<"graph_result">;

export function spendInWords({ dollars, turns, inputTokens, outputTokens }: Result["cost"]): string {
  const used = `${compact(inputTokens + outputTokens)} tokens in ${plural(turns, "turn")}`;
  return dollars === null ? `${used}, at an unknown price` : `${money(dollars)}, for ${used}`;
}

const Checks = ({ checks, teamCheck }: Result) => (
  <ul className="grid grid-cols-1 gap-1">
    {[...checks, ...(teamCheck ? [{ key: "All merged", command: teamCheck, setbacks: 0 }] : [])].map(
      ({ key, command, setbacks }) => (
        <li key={key} className="row">
          {command ? <Badge tone="good">Passed</Badge> : <Badge tone="warn">Unchecked</Badge>}
          {key}
          <code className="meta">{command}</code>
          {setbacks > 0 && <span className="meta">after being sent back {plural(setbacks, "time")}</span>}
        </li>
      ),
    )}
  </ul>
);

const Findings = ({ findings }: Result) => (
  <ul className="grid grid-cols-1 gap-2">
    {findings.map(({ taskId, key, reviewer, verdict, text }, index) => (
      <li key={`${taskId} ${index}`}>
        <div className="row">
          <State is={verdict === "approve" ? "approved" : "rejected"} /> {key}, by {reviewer}
        </div>
        <Markdown>{text}</Markdown>
      </li>
    ))}
  </ul>
);

export const ResultCard = ({ result }: { result: Result }) => (
  <div className="card p-4">
    <Facts
      facts={{
        Goal: result.goal && <Markdown>{result.goal}</Markdown>,
        Done: (
          <ul className="grid grid-cols-1 gap-1">
            {result.tasks
              .filter(({ summary }) => summary)
              .map(({ id, key, member, summary }) => (
                <li key={id}>
                  <span className="meta">
                    {key}, by {member}
                  </span>
                  <Markdown>{summary ?? ""}</Markdown>
                </li>
              ))}
          </ul>
        ),
        Checks: result.checks.length > 0 && <Checks {...result} />,
        Review: result.findings.length > 0 ? <Findings {...result} /> : "No member has reviewed it.",
        Cost: spendInWords(result.cost),
      }}
    />
  </div>
);
