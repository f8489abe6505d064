import { frontMatter } from "../../core/documents.ts";
import { Refusal } from "../../core/errors.ts";
import { tags as tagList } from "../../core/fields.ts";
import { digest } from "../../core/id.ts";
import { clip, nameKey, slugify } from "../../core/text.ts";
import type { DecisionStatus, DecisionType, Importance, MemoryType } from "../../core/vocabulary.ts";
import { decisionStatuses, decisionTypes, entryTypes, importances, memoryTypes } from "../../core/vocabulary.ts";
import type { Submission } from "../knowledge/decisions/submissions.ts";
import type { Roster } from "./bylines.ts";
import { authorIn, bylineOf, dateIn, labelsIn } from "./bylines.ts";
import type { Section } from "./markdown.ts";
import { plainText, sectionsOf, trimmed } from "./markdown.ts";
import type { Article } from "./outline.ts";
import { isPart, outline } from "./outline.ts";
import type { MarkedRecord } from "./record-marks.ts";
import { takeMarked, WHY } from "./record-marks.ts";

/** Only a record that Troupe exported has these. */
interface Exported {
  id?: string;
  isEdited?: boolean;
}

export interface FoundDecision extends Exported {
  agent: string;
  type: DecisionType;
  title: string;
  content: string;
  rationale?: string;
  status: DecisionStatus;
  supersededBy?: string;
  /** An exported decision with its byline and rationale. An earlier import of it is on record under this text. */
  knownAs?: string;
  date?: number;
}

export interface FoundMemory extends Exported {
  type: MemoryType;
  content: string;
  /** Whose it is, where the file does not say. */
  agent?: string;
  scope?: "agent" | "team";
  kind?: string;
  importance?: Importance;
  tags?: string[];
  createdAt?: number;
}

const UNKNOWN = "unknown";

const LEDGER_SCAFFOLDING =
  /^(?:.{0,60}\bdecisions(?: (?:log|ledger|archive|inbox|record))?(?: [–—(-].{0,60})?|.{0,40}decision (?:log|ledger|archive|records)|governance|archived?|inbox|active|(?:table of )?contents|index)$/i;

const HISTORY_SCAFFOLDING =
  /^(?:.{0,60}\bhistory(?: archive)?|history\b.{0,60}|(?:project |core )?context|(?:key |project |core )?learnings|(?:recent |team )?updates|patterns|anti-patterns|(?:team )?wisdom|(?:work|session) log)$/i;

const oneOf = <T extends string>(choices: readonly T[], text: unknown) =>
  choices.find((choice) => nameKey(String(text)).startsWith(choice.slice(0, 9)));

/** A title too long for its field stays whole in the content. */
function titled(title: string, body: string): { title: string; content: string } {
  const short = clip(title, 200) || clip(plainText(body), 80) || "Untitled";
  return { title: short, content: title === short || !title ? body || short : `${title}\n\n${body}`.trim() };
}

function decisionOf({ title, author, date, body, under }: Omit<Article, "line" | "groups">): FoundDecision {
  const labels = labelsIn(body);
  const status = /^(superseded|replaced|deprecated)/i.test(labels.get("status") ?? "")
    ? "superseded"
    : /^archive/i.test(under)
      ? "archived"
      : "active";
  return {
    ...titled(title, body),
    agent: author ?? UNKNOWN,
    type: oneOf(decisionTypes, labels.get("type")) ?? "technical",
    status,
    date,
  };
}

const withoutBullet = (source: string) => source.replace(/^\s*([-*+]|\d+[.)])\s+/, "");

/** Decisions that are kept as the bullets of a list or the rows of a table, with no headings. */
function listedIn({ heading, blocks }: Section, roster: Roster): { decisions: FoundDecision[]; rest: string[] } {
  const [decisions, rest]: [FoundDecision[], string[]] = [[], []];
  for (const { kind, source, rows } of blocks) {
    const [head = [], ...cells] = rows;
    const column = head.findIndex((name) => /^(decision|title)$/i.test(plainText(name)));
    if (!/decision/i.test(heading) || (kind !== "item" && column < 0)) rest.push(source);
    else if (kind === "item") {
      const body = withoutBullet(source);
      const byline = bylineOf({ heading: plainText(body.split("\n", 1).join()), body }, roster);
      decisions.push(decisionOf({ ...byline, title: clip(byline.title, 100), body, under: heading }));
    } else {
      for (const row of cells) {
        const body = row.map((cell, index) => `**${plainText(head[index] ?? "")}:** ${cell}`).join("\n");
        decisions.push(
          decisionOf({ ...bylineOf({ heading: plainText(row[column] ?? ""), body }, roster), body, under: heading }),
        );
      }
    }
  }
  return { decisions, rest };
}

/** Takes an exported entry apart again: its heading, its byline, its content and its rationale. */
function exportedDecision(record: MarkedRecord): FoundDecision {
  const { id, isEdited, agent, supersededBy, text } = record;
  const [opening = "", title = record.title ?? ""] =
    /^(?:### (?:\d{4}-\d\d-\d\d: )?(.*)\n+)?(?:\*\*By:\*\* .*\n\n?)?/.exec(text) ?? [];
  const parts = text.slice(opening.length).split(WHY);
  // A mark from store format 9 does not count them, so the last is taken for the rationale.
  const { whys = Math.max(parts.length - 2, 0) } = record;
  return {
    ...titled(title, parts.slice(0, whys + 1).join(WHY)),
    rationale: parts.slice(whys + 1).join(WHY) || undefined,
    id,
    isEdited,
    agent,
    supersededBy,
    knownAs: text.replace(/^### .*\n+/, ""),
    date: dateIn(record.date),
    type: oneOf(decisionTypes, record.type) ?? "technical",
    status: oneOf(decisionStatuses, record.status) ?? "active",
  };
}

const exportedMemory = ({
  id,
  isEdited,
  agent,
  type,
  text,
  scope,
  kind,
  importance,
  tags,
  date,
}: MarkedRecord): FoundMemory => ({
  id,
  isEdited,
  agent,
  kind,
  content: text,
  type: oneOf(memoryTypes, type) ?? "learning",
  scope: scope === "team" ? scope : "agent",
  importance: oneOf(importances, importance),
  tags: tagList.safeParse(tags).data,
  createdAt: dateIn(date),
});

/** The decisions in a ledger, and as `notes` whatever else it says, such as its rules of governance. */
export function readLedger(text: string, roster: Roster): { decisions: FoundDecision[]; notes: string } {
  const { records, rest } = takeMarked(text);
  const { articles, frames } = outline(rest, LEDGER_SCAFFOLDING, roster);
  const exported = records.map(exportedDecision);
  const listed = frames.map((frame) => ({ frame, ...listedIn(frame, roster) }));
  const notes = listed.flatMap(({ frame, rest }) => {
    const said = trimmed(rest.join("\n"));
    return said || !/^((squad|team|active|archived) )?(decisions)?$/i.test(frame.heading)
      ? `${frame.line}\n${said}`.trim()
      : [];
  });
  return {
    decisions: [...exported, ...articles.map(decisionOf), ...listed.flatMap(({ decisions }) => decisions)],
    notes: notes.join("\n\n"),
  };
}

function typeUnder(heading: string): MemoryType {
  if (/context/i.test(heading)) return "core_context";
  if (/pattern|wisdom/i.test(heading)) return "pattern";
  return /update|log$/i.test(heading) ? "update" : "learning";
}

/** One memory for each heading, and for each bullet or paragraph that has none. */
export function readHistory(text: string): FoundMemory[] {
  const { records, rest } = takeMarked(text);
  const { articles, frames } = outline(rest, HISTORY_SCAFFOLDING, () => undefined);
  const carried = new Set(articles.flatMap(({ groups }) => groups));
  const headings = frames.filter(
    ({ heading, line }) => heading.includes(" ") && !HISTORY_SCAFFOLDING.test(heading) && !carried.has(line),
  );
  const loose = frames.flatMap(({ heading, body, blocks }): FoundMemory[] => {
    const type = typeUnder(heading);

    if (type === "core_context") return [{ type, content: trimmed(body) }];
    return blocks.filter(({ kind }) => kind !== "rule").map(({ source }) => ({ type, content: withoutBullet(source) }));
  });
  const found = [
    ...records.map(exportedMemory),
    { type: "update" as const, content: headings.map(({ line }) => line).join("\n") },
    ...loose,
    ...articles.map(({ line, body, under, groups }) => ({
      type: typeUnder(under),
      content: [...groups, line, body].join("\n").trim(),
    })),
  ];
  // A template's own prompts to its writer are comments.
  return found.filter(({ content }) => content && !/^<!--[^>]*-->$/.test(content));
}

export type FoundEntry = Pick<Submission, "slug" | "agent" | "type" | "title" | "content" | "rationale">;

/** One inbox file is one proposal, whatever headings it has. */
export function readInboxFile(file: string, text: string, roster: Roster): FoundEntry {
  const { fields, body } = frontMatter(text);
  const field = (name: string) => (typeof fields[name] === "string" && plainText(fields[name])) || undefined;
  const stem = file.replace(/\.\w+$/, "");
  const [lead, first] = sectionsOf(body);
  const heading = first && !trimmed(lead?.body ?? "") && !field("slug") && !isPart(first.heading) ? first : undefined;
  const rest = heading ? trimmed(body.slice(body.indexOf(heading.line) + heading.line.length)) : body;
  const byline = bylineOf({ heading: heading?.heading ?? "", body: rest }, roster);
  const words = stem.split(/[-_ ]+/);
  const named = [3, 2, 1].find((count) => roster(words.slice(0, count).join("-")));
  const fromName = words
    .slice(named && named < words.length ? named : 0)
    .join(" ")
    .replace(/^\p{L}/u, (letter) => letter.toUpperCase());
  const author = field("agent") ?? field("author");
  if (!rest && !heading && !field("title")) throw new Refusal("invalid", "It is empty.");
  return {
    ...titled(field("title") ?? (byline.title || fromName), rest),
    slug: slugify(field("slug") ?? stem, 200) || `inbox-${digest(file).slice(0, 8)}`,
    agent: (author && authorIn(author, roster)) ?? byline.author ?? roster(words.slice(0, named).join("-")) ?? UNKNOWN,
    type: oneOf(entryTypes, fields.type ?? fields.class ?? labelsIn(rest).get("type")) ?? "technical",
    rationale: typeof fields.rationale === "string" ? fields.rationale : null,
  };
}
