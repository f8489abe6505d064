// The host words its notices and refusals for every reader at once: the CLI, programs and models. Many are stored, so they
// cannot be written again. This puts them in the page's own words. It is never for what a user or a member wrote.

const ID = "[a-z]+_[0-9a-v]{15}";

const NOUNS: Record<string, string> = {
  apr: "request",
  att: "attempt",
  cast: "proposal",
  ct: "contract",
  dec: "decision",
  goal: "goal",
  graph: "graph",
  mem: "memory",
  msg: "message",
  out: "output",
  prop: "proposal",
  sch: "schedule",
  ses: "work session",
  task: "task",
  trn: "turn",
};

/** Where the web app does what a command does. The other commands' buttons are on the page that shows the text. */
const PLACES: [command: RegExp, place: string][] = [
  [/^approvals/, "Approvals"],
  [/^price/, "Settings, under Models"],
  [/^token/, "Settings, under Tokens"],
  [/^peer/, "Settings, under Peers"],
  [/^forge/, "Team settings, under Forge"],
  [/^team (set|rename|archive)/, "Team settings"],
  [/^team reinstate/, "Agents, under Retired"],
  [/^schedule/, "the Scheduler"],
  [/^skill/, "the member's Capabilities"],
];

/** These have no page, so they are left as they are. */
const TERMINAL_ONLY = /^(open|serve|service|restore|init|apply)\b/;

/** A command runs to the end of its sentence. What leads up to it goes with it. */
const COMMAND = /(,? or run| with|\bRun|\bSee|\bFirst)?:? troupe ([a-z][^\n]*?)(?:\.(?=\s|$)|$)/gm;

function commandInWords(whole: string, lead: string | undefined, command: string): string {
  if (TERMINAL_ONLY.test(command)) return whole;
  const place = PLACES.find(([pattern]) => pattern.test(command))?.[1];
  if (lead && /^[A-Z]/.test(lead)) return place ? `Go to ${place}.` : "";
  if (lead?.endsWith("or run")) return place ? `, or choose one in ${place}.` : ".";
  return place ? ` in ${place}.` : ".";
}

/** A sentence that names one of a member's tools is advice for the member. */
const TOOL_ADVICE =
  /(?<=^|[.?!] )(?:Read|See|Use|Settle|Propose|Finish|Complete|Mend|Start one|Go on)\b[^.\n"]*\b(?:(?:task|team|graph|decision|session|output)_[a-z_]+|[a-z]+_(?:teammate|contract))\b[^.\n"]*\. ?/gm;

/** What follows one of these is a member's own. */
const QUOTING = /^(.*?(?:, on "[^\n]*?"| is blocked| wants to run): )(.*)$/s;

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z/g;

const timeInWords = (time: string) =>
  new Date(time).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

const withoutTrailingIds = (text: string) => text.replace(new RegExp(` \\(${ID}\\)`, "g"), "");

const MENTION = new RegExp(
  `(?<noun>\\b(?:[Tt]ask|[Cc]ontract|[Dd]ecision|[Mm]emory|[Pp]roposal|message|question|goal|schedule|turn) )?\\b(?<id>${ID})\\b(?<version> version \\d+)?(?:, (?<title>"[^\\n]*?")(?:,(?= [a-z]+ ))?)?`,
  "g",
);

function withoutIds(text: string, isKept: (prefix: string) => boolean): string {
  return withoutTrailingIds(text)
    .replace(new RegExp(`, ${ID},`, "g"), "")
    .replace(
      MENTION,
      (
        whole,
        noun: string | undefined,
        id: string,
        version = "",
        title: string | undefined,
        at: number,
        all: string,
      ) => {
        const prefix = id.slice(0, -16);
        if (isKept(prefix)) return whole;
        if (title) return `${noun ?? ""}${title}${version}`;
        const before = all.slice(0, at);
        const name = noun?.trim().toLowerCase() ?? NOUNS[prefix] ?? "record";
        if (/\b(the|your|held|the rejected) $/i.test(before)) return `${name}${version}`;
        return `${/(^|[.?!] )$/.test(before) ? "The" : "the"} ${name}${version}`;
      },
    );
}

/** With `keepsLinks`, the ids that Markdown shows as named links stay. */
export function hostWords(text: string, { keepsLinks = false } = {}): string {
  const [, lead, quoted] = QUOTING.exec(text) ?? [];
  if (lead && quoted) return `${hostWords(lead, { keepsLinks })} ${withoutTrailingIds(quoted)}`;
  const spoken = text
    .replace(/ \(troupe [^)]*\)/g, "")
    .replace(COMMAND, commandInWords)
    .replace(ISO_TIME, timeInWords);
  const named = withoutIds(spoken, (prefix) => keepsLinks && ["task", "ct", "dec"].includes(prefix));
  return named.replace(TOOL_ADVICE, "").trim() || named.trim();
}

/** An action's summary quotes a command or a path, which must stay exactly as it is. */
export const summaryInWords = ({ kind, summary }: { kind: string; summary: string }) =>
  kind === "action" ? summary : hostWords(summary);

export const capitalised = (text: string) => text.replace(/^./, (letter) => letter.toUpperCase());

/** A refusal names each argument at fault at the start of its sentence. Those that are among `fields` are taken out of it. */
export function fieldErrors(message: string, fields: string[]): { byField: Record<string, string>; rest: string } {
  const byField: Record<string, string> = {};
  const rest = [];
  for (const part of message.split(/(?<=\.) (?=[a-z][\w.-]*: )/)) {
    const [, path = "", words = ""] = /^([a-z][\w.-]*): (.*)$/s.exec(part) ?? [];
    const field = fields.find((name) => `${path}.`.startsWith(`${name}.`) || part.startsWith(`The ${name} `));
    if (!field) {
      rest.push(path ? `${capitalised(path.replace(/_ids?\b/g, "").replace(/[._]/g, " "))}: ${words}` : part);
      continue;
    }
    const item = path.slice(field.length + 1);
    const which = item && `${/^\d+$/.test(item) ? `Entry ${Number(item) + 1}` : item}: `;
    byField[field] ??= which ? which + hostWords(words) : capitalised(hostWords(words || part));
  }
  return { byField, rest: rest.join(" ") };
}
