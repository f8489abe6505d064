import { groupBy } from "../../core/lists.ts";

import type { Byline, Roster } from "./bylines.ts";
import { bylineOf, labelsIn } from "./bylines.ts";
import type { Section } from "./markdown.ts";
import { sectionsOf, trimmed } from "./markdown.ts";

// Finds where one entry of a ledger or a history ends and the next begins. Heading levels alone cannot tell: entries are
// pasted together from files that each had their own.

export interface Article extends Byline {
  /** The heading as it was written. */
  line: string;
  body: string;
  /** The scaffolding heading that it stands under. */
  under: string;
  /** The headings that gather it with others. */
  groups: string[];
}

/** Headings that are part of an entry, at whatever level. */
const PART =
  /^(?:\d+[.)] )?(?:the |key |proposed |open |next |technical |team |related )?(?:context|background|problem(?: statement)?|issue|decisions?(?: made)?|solution|proposal|rationale|reasoning|why|what|how|details?|summary|overview|status|scope|consequences?|impacts?|implications|outcomes?|results?|alternatives?(?: considered| rejected)?|options(?: considered)?|trade-?offs?|risks?|benefits|pros|cons|implementation(?: notes| details)?|changes(?: made)?|files(?: changed| modified| created| affected)?|testing|tests|verification|validation|steps|follow[- ]?ups?|action items|questions|notes?|references|recommendations?|findings|root cause|fix(?:es)?(?: applied)?|future \w+|part \d+:.+|examples?|constraints|approach)(?: (?:and|&|\/) .{1,30})?:?$/i;

export const isPart = (heading: string) => PART.test(heading);

/** A heading that names a decision by its number or says that it is one. */
const NUMBERED = /^\[?(?:(?:adr|dec|ad|d)[- ]?\d+|decision(?: #?\d+| record)?(?::| [–—-]) \S)/i;

interface Open {
  article: Article;
  level: number;
  isSigned: boolean;
  /** It has a date, as other entries at its level do. An undated heading at that level is then one of its parts. */
  isDatedLikeOthers: boolean;
  /** The levels at which it has had parts. */
  partLevels: Set<number>;
}

function continues(open: Open, { level, heading, body }: Section, isSigned: boolean, isScaffolding: boolean): boolean {
  if (isPart(heading)) return level > open.level || !isScaffolding;
  if (isSigned) return false;
  if (isScaffolding) return level > open.level && /decisions$/i.test(heading) && !/^(active|archived)/i.test(heading);
  const statesDecision = ["what", "decision"].some((label) => labelsIn(body).has(label));
  if (level > open.level) return open.isSigned || !statesDecision;
  if (level === open.level) return open.isDatedLikeOthers && !statesDecision;
  return level < open.level && open.partLevels.has(level);
}

/** The entries, and the sections that only frame them. Every line of the text is in one or the other. */
export function outline(text: string, scaffolding: RegExp, roster: Roster): { articles: Article[]; frames: Section[] } {
  const sections = sectionsOf(text);
  const datedAt = groupBy(
    sections.filter((section) => bylineOf(section, roster).date),
    ({ level }) => level,
  );
  const articles: Article[] = [];
  const frames: Section[] = [];
  let groups: (Byline & Section)[] = [];
  let under = "";
  let open: Open | undefined;
  for (const [index, section] of sections.entries()) {
    const { level, heading, line, body } = section;
    const byline = bylineOf(section, roster);
    const isSigned = byline.author !== undefined || byline.date !== undefined || NUMBERED.test(heading);
    const isScaffolding =
      level === 0 ||
      (scaffolding.test(byline.title) && !NUMBERED.test(heading) && (!isSigned || (level === 1 && index === 1)));
    if (open && continues(open, section, isSigned, isScaffolding)) {
      open.article.body += `\n${line}\n${body}`;
      open.partLevels.add(level);
      continue;
    }
    groups = groups.filter((group) => group.level < level);
    const next = sections[index + 1];
    const holdsEntries = next !== undefined && next.level > level && !isPart(next.heading);
    const isTitle = index === 1 && level === 1 && !isSigned;
    if (isScaffolding || (holdsEntries && (isTitle || !trimmed(body)))) {
      frames.push(section);
      if (isScaffolding) under = heading;
      else groups.push({ ...byline, ...section });
      open = undefined;
      continue;
    }
    const author = byline.author ?? groups.findLast((group) => group.author)?.author;
    const date = byline.date ?? groups.findLast((group) => group.date)?.date;
    open = {
      article: {
        title: byline.title || heading,
        author,
        date,
        line,
        body,
        under,
        groups: groups.map((group) => group.line),
      },
      level,
      isSigned,
      isDatedLikeOthers: byline.date !== undefined && (datedAt.get(level)?.length ?? 0) > 1,
      partLevels: new Set(),
    };
    articles.push(open.article);
  }
  return { articles: articles.map((article) => ({ ...article, body: trimmed(article.body) })), frames };
}
