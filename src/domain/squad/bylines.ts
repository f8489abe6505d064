import { clip } from "../../core/text.ts";
import type { Section } from "./markdown.ts";
import { plainText } from "./markdown.ts";

// Who wrote an entry, when, and what it is called, from the many ways that people and models put it.

export interface Byline {
  title: string;
  author?: string;
  date?: number;
}

/** Gives the roster's spelling of a name, if it is on it. */
export type Roster = (name: string) => string | undefined;

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
const DATE = new RegExp(
  `\\b(\\d{4}[-/]\\d\\d[-/]\\d\\d)(?:[T ](\\d\\d)[:-]?(\\d\\d)(?:[:-]?(\\d\\d))?(?:\\.\\d+)?(Z|[+-]\\d\\d:?\\d\\d| UTC)?)?|\\b(?:${MONTH} \\d\\d?,?|\\d\\d? ${MONTH},?) \\d{4}\\b`,
  "i",
);

/** A date with no zone is taken as UTC. One such as 01/02/2026 could mean two days, and is not read. */
export function dateIn(text: string): number | undefined {
  const [spelled, day, hours = "00", minutes = "00", seconds = "00", zone = "Z"] = DATE.exec(text) ?? [];
  const time = Date.parse(
    day ? `${day.replaceAll("/", "-")}T${hours}:${minutes}:${seconds}${zone.replace(/ UTC/i, "Z")}` : `${spelled} UTC`,
  );
  return Number.isNaN(time) ? undefined : time;
}

const EDGES = /^[\s:,|–—-]+|[\s:,|–—-]+$/g;

/** The first name in "Vega (Backend Dev), with Lyra". */
export function authorIn(text: string, roster: Roster): string | undefined {
  const [first = ""] = plainText(text)
    .replace(DATE, "")
    .replace(EDGES, "")
    .split(/[(,/&+|;·]| [–—-] |\b(?:and|with|via)\b/);
  const name = first.replace(/^(by |@)/i, "").replace(EDGES, "");
  return roster(name) ?? roster(name.split(" ")[0] ?? "") ?? (clip(name, 64) || undefined);
}

/** The `**Label:** value` lines near the start of an entry, with the labels in lower case. */
export function labelsIn(body: string): Map<string, string> {
  const [opening = ""] = body.slice(0, 3000).split(/^ *(?:```|~~~)/m);
  const labels = new Map<string, string>();
  for (const piece of opening.split(/\n| [|·] (?=\*\*)/)) {
    const [, label, value = ""] = /^(?:[>|+-] ?)*([a-z][a-z ()]{0,20}?) ?[:|] ?(.*)/i.exec(plainText(piece)) ?? [];
    if (label && !labels.has(label.toLowerCase())) labels.set(label.toLowerCase(), value);
  }
  return labels;
}

/** "Requested by" is not among them: it names somebody else. */
const AUTHOR_LABELS = ["author", "authors", "author(s)", "by", "agent", "proposed by", "decided by", "owner", "from"];

function readHeading(heading: string, roster: Roster): Byline {
  let author: string | undefined;
  const title = heading
    .replace(/[([]([^()[\]]{1,80})[)\]]/g, (whole, inside: string) => {
      const name = authorIn(inside, roster);
      const isByline = name
        ? roster(name) || /^by /i.test(inside) || (DATE.test(inside) && /^\p{Lu}\p{L}+$/u.test(name))
        : DATE.test(inside);
      if (isByline) author ??= name;
      return isByline ? "" : whole;
    })
    .replace(new RegExp(`^(?:${DATE.source})|(?:${DATE.source})$`, "gi"), "")
    .replace(EDGES, "")
    .replace(/^(\S+)(?::| [–—-]) | [–—-] (\S+)$/g, (whole, first?: string, last?: string) => {
      const name = roster(first ?? last ?? "");
      author ??= name;
      return name ? "" : whole;
    })
    .replace(/^decision(?: record| proposal)?(?::| [–—-]) /i, "")
    .replace(EDGES, "");
  return { title, author, date: dateIn(heading) };
}

export function bylineOf({ heading, body }: Pick<Section, "heading" | "body">, roster: Roster): Byline {
  const { title, author, date } = readHeading(heading, roster);
  const labels = labelsIn(body);
  const signature = AUTHOR_LABELS.map((label) => labels.get(label)).find(Boolean);
  return {
    title,
    author: (signature && authorIn(signature, roster)) || author,
    date: dateIn(labels.get("date") ?? "") ?? date,
  };
}
