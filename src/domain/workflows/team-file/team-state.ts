// A team in the terms of its file, with every key given. Two of these are compared to find what an apply changes.

import { isDeepStrictEqual } from "node:util";
import type { Budget } from "../../../core/fields.ts";
import { nameKey } from "../../../core/text.ts";
import { unpack } from "../../../store/columns.ts";
import type { ForgeSettings } from "../../../store/tables/forges.ts";
import { forgeOf } from "../../forges/connection.ts";
import type { HostContext, Team, TeamContext } from "../../kernel/context.ts";
import { withTeam } from "../../kernel/context.ts";
import { skillsIn } from "../../skills/skills.ts";
import { compileCharter, findIn, readCatalog } from "../../teams/catalog.ts";
import { viewTeam } from "../../teams/teams.ts";
import type { MemberEntry, ScheduleEntry, TeamFile } from "./schema.ts";
import { placeholderFor, replaceSecrets } from "./secrets.ts";

export type Entry = Record<string, unknown>;

export interface TeamState {
  team: Entry;
  budget: Budget;
  /** By name. */
  members: Record<string, Entry>;
  profiles: Record<string, Entry>;
  schedules: (ScheduleEntry & { id: string })[];
  forge: ForgeSettings | undefined;
}

/** What a key means when the file leaves it out. */
export const defaults = {
  team: {
    model: null,
    permission: "safe",
    setup: null,
    setup_inputs: [],
    check: null,
    allowed_commands: [],
    env: {},
    copy: [],
    network: null,
    base: null,
    resume_tasks: false,
    notify: "escalations",
    topic_budget: 12,
    breaker: 100,
    ask_timeout: "15m",
    reviewer: "shared",
    auto_review: true,
    context_memories: 20,
    context_tokens: 4000,
    context_related: false,
    universes: [],
  } satisfies Required<
    Omit<
      TeamFile,
      "name" | "workspace" | "backend" | "model_id" | "budget" | "members" | "profiles" | "schedules" | "forge"
    >
  >,
  member: {
    role: null,
    backend: null,
    model: null,
    profile: null,
    permission: null,
    peer: null,
    skills: [],
    budget: {},
  },
  profile: {
    persona: "",
    backend: null,
    model: null,
    agent_command: null,
    permission: null,
    allowed_commands: [],
    mcp_servers: {},
    own_memory: false,
    budget: {},
  },
};

/** The title and charter that a member has if the file gives none. */
export function impliedByRole(
  { settings }: HostContext,
  {
    name,
    role,
    profile,
    title,
  }: Pick<MemberEntry, "name" | "title"> & { role?: string | null; profile?: string | null },
) {
  const found = role ? findIn(readCatalog(settings).roles, role) : undefined;
  const implied = found?.title ?? profile ?? name;
  return { title: implied, charter: found ? compileCharter(found, name, title ?? implied) : "" };
}

function settingsOf(team: Team): Record<keyof typeof defaults.team | "backend" | "workspace", unknown> {
  const view = viewTeam(team);
  const {
    workspace,
    backend,
    model,
    permission,
    setup,
    check,
    env,
    copy,
    network,
    base,
    notify,
    breaker,
    reviewer,
    universes,
  } = view;
  return {
    ...{
      workspace,
      backend,
      model,
      permission,
      setup,
      check,
      setup_inputs: view.setupInputs,
      allowed_commands: view.allowedCommands,
      env,
      copy,
      network,
      base,
    },
    ...{ resume_tasks: view.resumeTasks, notify, topic_budget: view.topicBudget, breaker },
    ask_timeout: view.askTimeout % 60 === 0 ? `${view.askTimeout / 60}m` : `${view.askTimeout}s`,
    ...{
      reviewer,
      auto_review: view.autoReview,
      context_related: view.contextRelated,
      context_memories: view.contextMemories,
      context_tokens: view.contextTokens,
      universes,
    },
  };
}

/** Only what each has set for itself. A skill that was added by hand is in no clone, so the file does not speak of it. */
async function membersOf(context: TeamContext): Promise<TeamState["members"]> {
  const { tx, team } = context;
  const rows = await tx
    .selectFrom("members")
    .leftJoin("profiles", "profiles.key", "members.profile")
    .selectAll("members")
    .select("profiles.name as profileName")
    .where("team_id", "=", team.id)
    .where("retired_at", "is", null)
    .orderBy("members.key")
    .execute();
  const skills = await skillsIn(context)
    .innerJoin("member_skills as m", (join) =>
      join.onRef("m.team_id", "=", "skills.team_id").onRef("m.skill", "=", "skills.key"),
    )
    .select(["m.member", "skills.name"])
    .where("path", "is not", null)
    .orderBy("skills.key")
    .execute();
  const entries = rows.map(
    ({
      name,
      is_system,
      role_id: role,
      role_title: title,
      charter,
      profileName: profile,
      backend,
      model,
      permission,
      peer,
      budget,
    }) => {
      const own = {
        backend,
        model,
        skills: skills.filter(({ member }) => member === name).map((skill) => skill.name),
        budget: unpack(budget),
      };
      return [
        name,
        is_system ? { ...defaults.member, ...own } : { role, title, profile, permission, peer, ...own, charter },
      ];
    },
  );
  return Object.fromEntries(entries);
}

async function profilesNamed({ tx }: HostContext, names: string[]): Promise<TeamState["profiles"]> {
  const rows = await tx
    .selectFrom("profiles")
    .selectAll()
    .where("key", "in", ["", ...names.map(nameKey)])
    .orderBy("key")
    .execute();
  const entries = rows.map(({ name, persona, backend, model, agent_command, permission, ...packed }) => {
    const lists = { allowed_commands: unpack(packed.allowed_commands), mcp_servers: unpack(packed.mcp_servers) };
    return [
      name,
      {
        persona,
        backend,
        model,
        agent_command,
        permission,
        ...lists,
        own_memory: packed.own_memory === 1,
        budget: unpack(packed.budget),
      },
    ];
  });
  return Object.fromEntries(entries);
}

/** One that has no time left to fire is over, and no part of the team any more. */
async function schedulesOf({ tx, team }: TeamContext): Promise<TeamState["schedules"]> {
  const rows = await tx.selectFrom("schedules").selectAll().where("team_id", "=", team.id).orderBy("id").execute();
  return rows
    .filter(({ paused, next_run_at }) => paused || next_run_at !== null)
    .map(({ id, timing: when, text, is_goal, topic, recipient, timezone }) => ({
      id,
      when,
      text,
      goal: is_goal === 1,
      topic,
      to: recipient ?? undefined,
      timezone,
    }));
}

/** With no team, it is what there is before one is made. `profileNames` are read beside those that members use. No secret is in it. */
export async function stateOf(host: HostContext, team: Team | undefined, profileNames: string[] = []) {
  const context = team && withTeam(host, team);
  const members = context ? await membersOf(context) : {};
  const used = Object.values(members).flatMap(({ profile }) => (typeof profile === "string" ? profile : []));
  const forge = context && (await forgeOf(context));
  const state: TeamState = {
    forge: forge && unpack(forge.settings),
    team: team ? settingsOf(team) : { ...defaults.team, backend: host.settings.backend, workspace: null },
    budget: team ? unpack(team.budget) : {},
    members,
    profiles: await profilesNamed(host, [...used, ...profileNames]),
    schedules: context ? await schedulesOf(context) : [],
  };
  const secrets: string[] = [];
  const withoutSecrets = replaceSecrets(state, (path, name) => {
    secrets.push(path.join("."));
    return placeholderFor(path, name);
  });
  return { ...withoutSecrets, secrets };
}

/** The keys of `wanted` whose values differ from those of `present`. */
export const differing = (wanted: Entry, present: Entry): Entry =>
  Object.fromEntries(Object.entries(wanted).filter(([key, value]) => !isDeepStrictEqual(value, present[key])));
