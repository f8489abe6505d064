// Makes a team match its file, through the same operations as any other caller. Only what differs is sent.

import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { parseArguments } from "../../../core/arguments.ts";
import { Refusal, StoreFailure, unlessRefused } from "../../../core/errors.ts";
import type { Budget } from "../../../core/fields.ts";
import * as field from "../../../core/fields.ts";
import { nameKey } from "../../../core/text.ts";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import type { YamlFile, YamlPath } from "../../../core/yaml-file.ts";
import { saveForge } from "../../forges/connection.ts";
import type { Services, Team } from "../../kernel/context.ts";
import { readOnlyContext, teamTransaction } from "../../kernel/context.ts";
import type { Operation } from "../../kernel/operation.ts";
import { scheduleCreate, scheduleDelete } from "../../schedules/operations.ts";
import { localTimezone, nextFiring } from "../../schedules/timetable.ts";
import { skillAssign } from "../../skills/operations.ts";
import { findSkill, findSkills, saveSkill } from "../../skills/skills.ts";
import { budgetSet } from "../../spend/operations.ts";
import { profileCreate, profileUpdate } from "../../teams/profile-operations.ts";
import { isReserved } from "../../teams/system-agents.ts";
import { workspaceFolder } from "../../teams/workspace.ts";
import { teamMemberAdd, teamMemberRerole, teamMemberRetire, teamMemberUpdate } from "../members/operations.ts";
import { teamCreate, teamUpdate } from "../team-operations.ts";
import type { MemberEntry, ScheduleEntry, TeamFile } from "./schema.ts";
import type { Entry, TeamState } from "./team-state.ts";
import { defaults, differing, impliedByRole } from "./team-state.ts";

export interface Applying {
  /** Joined in one transaction. */
  services: Services;
  source: YamlFile;
  file: TeamFile;
  before: TeamState;
}

/** A refusal is given the line of the part of the file that the call came from. */
async function call<Op extends Operation>({ services, source }: Applying, path: YamlPath, operation: Op, input: Entry) {
  try {
    return (await operation.execute(
      services,
      { actor: { role: "owner" } },
      parseArguments(operation.input, input),
    )) as z.output<Op["output"]>;
  } catch (error) {
    if (!(error instanceof Refusal) || error instanceof StoreFailure) throw error;
    const key = /^(\w+?)(_id)?[:.]/.exec(error.message)?.[1];
    throw source.refusal(key ? [...path, key] : path, error.message, error.code).because(error);
  }
}

const isEmpty = (entry: Entry) => Object.keys(entry).length === 0;

const named = (entries: Record<string, Entry>, name: string) =>
  Object.entries(entries).find(([own]) => nameKey(own) === nameKey(name));

/** The file says `model` where operations say `model_id`. */
const asArguments = ({ model, ...rest }: Entry): Entry => (model === undefined ? rest : { ...rest, model_id: model });

async function applyBudget(
  applying: Applying,
  path: YamlPath,
  payer: Entry,
  wanted: Budget,
  present: unknown,
): Promise<void> {
  if (isDeepStrictEqual(wanted, present)) return;
  await call(applying, [...path, "budget"], budgetSet, {
    ...payer,
    tokens: null,
    turns: null,
    dollars: null,
    ...wanted,
  });
}

async function applyProfiles(applying: Applying): Promise<void> {
  for (const [index, { name, ...entry }] of (applying.file.profiles ?? []).entries()) {
    const [, present] = named(applying.before.profiles, name) ?? [];
    const changed = asArguments(differing({ ...defaults.profile, ...entry }, present ?? defaults.profile));
    if (!present || !isEmpty(changed))
      await call(applying, ["profiles", index], present ? profileUpdate : profileCreate, { name, ...changed });
  }
}

async function applySkills(
  applying: Applying,
  path: YamlPath,
  who: { project_id: string; member_name: string },
  wanted: string[],
  present: string[],
) {
  const lacks = (names: string[]) => (name: string) => !names.some((other) => nameKey(other) === nameKey(name));
  const gained = wanted.filter(lacks(present));
  await teamTransaction(applying.services, who.project_id, async (context) => {
    for (const name of gained) {
      const skill = (await findSkill(context, name))
        ? undefined
        : findSkills(workspaceFolder(context)).find((found) => nameKey(found.name) === nameKey(name));
      if (skill) await saveSkill(context, skill);
    }
  });
  for (const name of gained) await call(applying, [...path, "skills"], skillAssign, { ...who, name });
  for (const name of present.filter(lacks(wanted)))
    await call(applying, path, skillAssign, { ...who, name, assigned: false });
}

async function applyMember(applying: Applying, path: YamlPath, project_id: string, entry: MemberEntry): Promise<void> {
  const { name: written, role, title, skills = [], budget = {}, peer, ...given } = entry;
  const [name = written, found] = named(applying.before.members, written) ?? [];
  const who = { project_id, member_name: name };
  const present: Entry = found ?? defaults.member;
  const settings = { backend: peer ? "peer" : null, model: null, profile: null, permission: null, ...given };
  if (isReserved(name)) {
    const changed = asArguments(differing({ ...settings, ...(title && { role_title: title }) }, present));
    if (!isEmpty(changed)) await call(applying, path, teamMemberUpdate, { ...who, ...changed });
  } else if (!found) {
    await call(applying, path, teamMemberAdd, {
      project_id,
      name,
      role_id: role,
      role_title: title,
      peer,
      ...asArguments(given),
    });
  } else {
    const isReroled = role !== undefined && role !== present.role;
    if (isReroled) await call(applying, [...path, "role"], teamMemberRerole, { ...who, role_id: role });
    const implied = impliedByRole(readOnlyContext(applying.services), { ...entry, name });
    const wanted = { charter: implied.charter, ...settings, role_title: title ?? implied.title };
    const changed = asArguments(
      differing(wanted, isReroled ? { ...present, charter: undefined } : { ...present, role_title: present.title }),
    );
    if (!isEmpty(changed)) await call(applying, path, teamMemberUpdate, { ...who, ...changed });
  }
  await applyBudget(applying, path, who, budget, present.budget);
  await applySkills(applying, path, who, field.list.parse(skills), present.skills as string[]);
}

/** The system agents arrive with the first member, so they come last. One that the file leaves out has the defaults. */
async function applyMembers(applying: Applying, project_id: string): Promise<void> {
  const { file, before } = applying;
  if (!file.members) return;
  const entries = [...file.members.entries()].sort(
    ([, a], [, b]) => Number(isReserved(a.name)) - Number(isReserved(b.name)),
  );
  for (const [index, entry] of entries) await applyMember(applying, ["members", index], project_id, entry);
  for (const name of Object.keys(before.members).filter(
    (own) => !entries.some(([, entry]) => nameKey(entry.name) === nameKey(own)),
  )) {
    if (isReserved(name)) await applyMember(applying, ["members"], project_id, { name });
    else await call(applying, ["members"], teamMemberRetire, { project_id, member_name: name });
  }
}

const scheduleKey = ({
  when,
  text,
  goal = false,
  topic = DEFAULT_TOPIC,
  to = "",
  timezone = localTimezone(),
}: ScheduleEntry) =>
  JSON.stringify([when.trim(), text, goal, nameKey(topic).replace(/^#\s*/, ""), nameKey(to), timezone]);

async function applySchedules(applying: Applying, project_id: string): Promise<void> {
  const { file, before, services } = applying;
  const unmatched = [...before.schedules];
  for (const [index, schedule] of (file.schedules ?? []).entries()) {
    const match = unmatched.findIndex((present) => scheduleKey(present) === scheduleKey(schedule));
    const timing = { timing: schedule.when, timezone: schedule.timezone ?? localTimezone(), created_at: 0 };
    const hasPassed = unlessRefused(() => nextFiring(timing, services.clock.now())) === null;
    if (match >= 0) unmatched.splice(match, 1);
    else if (!hasPassed) await call(applying, ["schedules", index], scheduleCreate, { project_id, ...schedule });
  }
  for (const { id } of unmatched) await call(applying, ["schedules"], scheduleDelete, { project_id, id });
}

/** `team` is the one that is there, if any. Returns the team's id. */
export async function applyFile(
  applying: Applying,
  team: Team | undefined,
  place: { name: string; workspace: string },
): Promise<string> {
  const {
    name: _name,
    workspace: _workspace,
    budget = {},
    members: _members,
    profiles: _profiles,
    schedules: _schedules,
    forge,
    ...settings
  } = applying.file;
  const given = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const wanted = {
    ...defaults.team,
    backend: applying.services.settings.backend,
    ...given,
    workspace: place.workspace,
  };
  const changed = asArguments(differing(wanted, applying.before.team));
  // A new setup would clear them.
  if ("setup" in changed) Object.assign(changed, { setup_inputs: wanted.setup_inputs });
  const project_id = team?.id ?? (await call(applying, [], teamCreate, { name: place.name, ...changed })).id;
  if (team && !isEmpty(changed)) await call(applying, [], teamUpdate, { project_id, ...changed });
  await applyProfiles(applying);
  await applyMembers(applying, project_id);
  await applyBudget(applying, [], { project_id }, budget, applying.before.budget);
  await applySchedules(applying, project_id);
  // Trying a forge takes the network, which a transaction must not wait for. The host's next poll does it.
  if (forge && !isDeepStrictEqual(forge, applying.before.forge))
    await teamTransaction(applying.services, project_id, (context) => saveForge(context, forge));
  return project_id;
}
