import { z } from "zod";
import type { Budget } from "../../../core/fields.ts";
import { textDiff } from "../../../core/text-diff.ts";
import type { Permission } from "../../../core/vocabulary.ts";
import { permissions } from "../../../core/vocabulary.ts";
import type { HostContext } from "../../kernel/context.ts";
import { isReserved } from "../../teams/system-agents.ts";
import type { ScheduleEntry } from "./schema.ts";
import type { Entry, TeamState } from "./team-state.ts";
import { defaults, differing, impliedByRole } from "./team-state.ts";
export const changeView = z.object({
  text: z.string(),
  diff: z.string().nullable().describe("For a long text, such as a charter."),
  widens: z.boolean().describe("It lets members do more or spend more, or it cannot be undone."),
});

export type TeamChange = z.output<typeof changeView>;

const rank = (permission: unknown, unset: number) =>
  permission ? permissions.indexOf(permission as Permission) : unset;

const gainsAny = (before: unknown, after: unknown) =>
  Object.values(Object(after)).some((item) => !Object.values(Object(before)).includes(item));

const raisesBudget = (before: unknown, after: unknown) =>
  Object.entries(before as Budget).some(([unit, limit]) => (Object(after)[unit] ?? Infinity) > limit);

const isLarger = (before: unknown, after: unknown) => Number(after) > Number(before);

const never = () => false;

/** Whether a change to a key widens what members may do. A key that is not here always does, so a new one cannot slip through. */
const widening: Record<string, (before: unknown, after: unknown) => boolean> = {
  // A permission that is not set follows the profile's or the team's, which may be anything.
  permission: (before, after) => rank(after, Infinity) > rank(before, 0),
  allowed_commands: gainsAny,
  copy: gainsAny,
  // With no list, setup reaches any host.
  network: (before, after) => after === null || gainsAny(before, after),
  budget: raisesBudget,
  topic_budget: isLarger,
  breaker: isLarger,
  ...Object.fromEntries(
    [
      "role",
      "title",
      "charter",
      "persona",
      "skills",
      "setup_inputs",
      "ask_timeout",
      "context_memories",
      "context_tokens",
      "universes",
      "notify",
    ].map((key) => [key, never]),
  ),
};

function inWords(value: unknown): string {
  if (value instanceof Object && Object.keys(value).length === 0) return "none";
  return value === null || value === undefined ? "none" : typeof value === "string" ? value : JSON.stringify(value);
}

function changedKeys(subject: string, before: Entry, after: Entry): TeamChange[] {
  return Object.entries(differing(after, before)).map(([key, value]) => {
    const [was, is] = [before[key], value];
    const widens = widening[key]?.(was, is) ?? true;
    if (key !== "charter" && key !== "persona")
      return { text: `${subject}${key}: ${inWords(was)} → ${inWords(is)}`, diff: null, widens };
    return {
      text: `${subject}${key}`,
      diff: textDiff(key, `${String(was).trimEnd()}\n`, `${String(is).trimEnd()}\n`),
      widens,
    };
  });
}

const change = (text: string, widens: boolean): TeamChange => ({ text, diff: null, widens });

function changedMembers(context: HostContext, before: TeamState, after: TeamState): TeamChange[] {
  const present = Object.entries(after.members).flatMap(([name, member]) => {
    const earlier = before.members[name];
    if (earlier || isReserved(name)) return changedKeys(`Member ${name}, `, earlier ?? defaults.member, member);
    const implied = {
      ...defaults.member,
      ...impliedByRole(context, { ...member, name }),
      role: member.role,
      title: member.title,
    };
    return [
      change(`Add the member ${name} (${member.title})`, false),
      ...changedKeys(`Member ${name}, `, implied, member),
    ];
  });
  const gone = Object.keys(before.members).filter((name) => !after.members[name]);
  return [
    ...present,
    ...gone.map((name) => change(`Remove the member ${name} for good. Its name can never be used again.`, true)),
  ];
}

/** A schedule speaks as the operator, so a new one widens what can happen unasked. */
function changedSchedules({ schedules: before }: TeamState, { schedules: after }: TeamState): TeamChange[] {
  const only = (these: typeof before, those: typeof before) =>
    these.filter(({ id }) => !those.some((other) => other.id === id));
  const words = ({ when, goal, to, text }: ScheduleEntry) =>
    `${when}, which ${goal ? "runs the goal" : "posts"}${to ? ` for ${to}` : ""}: ${text}`;
  return [
    ...only(after, before).map((schedule) => change(`Add the schedule ${words(schedule)}`, true)),
    ...only(before, after).map((schedule) => change(`Delete the schedule ${words(schedule)}`, false)),
  ];
}

function changedForge(before: TeamState["forge"], after: TeamState["forge"]): TeamChange[] {
  if (!after) return [];
  const dropped = Object.fromEntries(Object.keys(before ?? {}).map((key) => [key, undefined]));
  const keys = changedKeys("Forge, ", { ...before }, { ...dropped, ...after });
  return before ? keys : [change("Connect to the forge, whose writers can then give the team work", true), ...keys];
}

export function changesFrom(context: HostContext, before: TeamState, after: TeamState): TeamChange[] {
  const profiles = Object.entries(after.profiles).flatMap(([name, profile]) => {
    const earlier = before.profiles[name];
    const keys = changedKeys(
      `Profile ${name}${earlier ? " (for every team that uses it)" : ""}, `,
      earlier ?? defaults.profile,
      profile,
    );
    return earlier ? keys : [change(`Add the profile ${name}`, false), ...keys];
  });
  return [
    ...changedKeys("", { ...before.team, budget: before.budget }, { ...after.team, budget: after.budget }),
    ...profiles,
    ...changedMembers(context, before, after),
    ...changedSchedules(before, after),
    ...changedForge(before.forge, after.forge),
  ];
}
