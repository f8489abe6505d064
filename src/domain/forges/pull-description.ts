import type { z } from "zod";
import { inertMarkdown } from "../../core/forge-text.ts";
import { clip, plural } from "../../core/text.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import type { resultView } from "../tasks/review/graph-result.ts";

type Result = z.output<typeof resultView>;

const TEMPLATE = /^(\.github\/|\.gitea\/|docs\/)?pull_request_template(\.md|\.txt)?$/i;

/** It is read from the base, so that no member has written it. */
export async function templateAt({ git }: Repository, commit: string): Promise<string> {
  const names = await git.list(["ls-tree", "-z", "--name-only", commit, "--", ".", ".github/", ".gitea/", "docs/"]);
  const name = names.find((each) => TEMPLATE.test(each));
  const text = name ? await git.run(["cat-file", "blob", `${commit}:${name}`]) : "";
  return clip(
    text
      .replace(/^\ufeff/, "")
      .replaceAll("\r\n", "\n")
      .replace(/^---\n.*?\n---\n/s, ""),
    20_000,
  );
}

/** Puts each part under the template's first heading that fits it. The rest follow, and the template's own text and boxes stay. */
export function fillTemplate(template: string, parts: { heading: string; fits: RegExp; text: string }[]): string {
  // A line that starts with # inside a comment or a code block is no heading.
  const sections = template.split(/(<!--.*?-->|```.*?```|^#{1,6} [^\n]*$)/ms);
  const left = parts.filter(({ fits, text }) => {
    const index = sections.findIndex(
      (section, at) => at % 2 === 1 && section.startsWith("#") && !section.includes("\n") && fits.test(section),
    );
    if (index >= 0) sections[index] += `\n\n${text}\n`;
    return index < 0;
  });
  const own = left.map(({ heading, text }) => `## ${heading}\n\n${text}`);
  const filled = sections.join("").trim();
  return (left[0] === parts[0] ? [...own, filled] : [filled, ...own]).filter(Boolean).join("\n\n");
}

export const inertLine = (text: string, length: number) =>
  inertMarkdown(clip(text.replace(/\s+/g, " ").trim(), length));

const MOST_BULLETS = 20;

/** A forge limits a description's length, so a section's bullets share its room. */
const roomForEach = (items: unknown[]) => Math.floor(14_000 / Math.min(items.length, MOST_BULLETS));

const bullets = (lines: string[], otherwise: string) =>
  lines
    .slice(0, MOST_BULLETS)
    .map((line) => `- ${line}`)
    .join("\n") || otherwise;

export function describePull(
  { goal, tasks, checks, teamCheck, findings, cost }: Result,
  issue: number | null,
  template: string,
): string {
  const done = tasks.filter(({ summary, status }) => summary && status === "completed");
  const checked = [
    ...checks.map(({ key, command }) => inertLine(`${key}: ${command ? `passed ${command}` : "had no check"}`, 300)),
    ...(teamCheck ? [inertLine(`All merged: passed ${teamCheck}`, 300)] : []),
  ];
  const said = findings.map(({ reviewer, verdict, key, text }) =>
    inertLine(`${reviewer} ${verdict === "approve" ? "approved" : "rejected"} ${key}: ${text}`, roomForEach(findings)),
  );
  const quoted = goal && inertMarkdown(clip(goal, 4000)).replace(/^/gm, "> ");
  const changes = bullets(
    done.map(({ summary, member }) => inertLine(`${summary} (${member})`, roomForEach(done))),
    "",
  );
  const body = fillTemplate(template, [
    { heading: "What changed", fits: /descri|summary|what|change|solution|overview/i, text: changes },
    ...(quoted ? [{ heading: "Goal", fits: /problem|motivation|why|context/i, text: quoted }] : []),
    { heading: "Checks", fits: /\btest|verif/i, text: bullets(checked, "No check was run.") },
    { heading: "Review", fits: /reviewer/i, text: bullets(said, "No member reviewed it.") },
  ]);
  const price = cost.dollars === null ? "an unknown price" : `$${cost.dollars.toFixed(2)}`;
  const footing = `A team of AI agents made this with Troupe, for ${price} (${plural(cost.inputTokens + cost.outputTokens, "token")}). To ask for changes, submit a review or comment on a line.`;
  return [issue && `Closes #${issue}`, body, "---", footing].filter(Boolean).join("\n\n");
}
