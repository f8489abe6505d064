import { Document } from "yaml";
import { DEFAULT_TOPIC } from "../../../core/vocabulary.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { skillsIn } from "../../skills/skills.ts";
import { activeMembers } from "../../teams/members.ts";
import { isReserved } from "../../teams/system-agents.ts";
import type { TeamFile } from "./schema.ts";
import { defaults, differing, impliedByRole, stateOf } from "./team-state.ts";

const HEADING = ` This file describes a Troupe team. After a change, or in a new clone, run: troupe apply
 Commit it, and keep secrets out of it.`;

export function teamFileText(file: TeamFile): string {
  const document = new Document(file, { aliasDuplicateObjects: false });
  document.commentBefore = HEADING;
  return document.toString({ lineWidth: 0 });
}

/** A team as its file, which says only what differs from the defaults. `notes` name what a file cannot hold. */
export async function writtenOut(context: TeamContext): Promise<{ content: string; notes: string[] }> {
  const { team, budget, members, profiles, schedules, forge, secrets } = await stateOf(context, context.team);
  const { workspace: _, backend, ...settings } = team;
  const memberEntries = Object.entries(members).flatMap(([name, member]) => {
    const own = differing(member, { ...defaults.member, ...impliedByRole(context, { ...member, name }) });
    return isReserved(name) && Object.keys(own).length === 0 ? [] : { name, ...own };
  });
  const whole = {
    name: context.team.name,
    // A team with no backend or model of its own runs on whatever each host has.
    backend: backend === "native" && !settings.model ? undefined : backend,
    ...differing(settings, defaults.team),
    budget,
    members: memberEntries,
    profiles: Object.entries(profiles).map(([name, profile]) => ({ name, ...differing(profile, defaults.profile) })),
    schedules: schedules.map(({ id: _id, ...schedule }) => differing(schedule, { goal: false, topic: DEFAULT_TOPIC })),
    forge,
  };
  const elsewhere = (await activeMembers(context)).filter(({ workspace }) => workspace !== context.team.workspace);
  const byHand = await skillsIn(context).select("name").where("path", "is", null).execute();
  const notes = [
    ...secrets.map((path) => `${path} looks like a secret, so the file takes it from the host's environment.`),
    ...elsewhere.map(({ name }) => `${name} has a folder of its own, which the file does not name.`),
    ...byHand.map(({ name }) => `The skill ${name} was added by hand, so the file does not assign it.`),
  ];
  return {
    content: teamFileText(differing(whole, { budget: {}, members: [], profiles: [], schedules: [] }) as TeamFile),
    notes,
  };
}
