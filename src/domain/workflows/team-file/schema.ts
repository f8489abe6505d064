import { z } from "zod";
import * as field from "../../../core/fields.ts";
import { TEAM_FILE } from "../../../core/vocabulary.ts";
import { forgeSettings } from "../../forges/connection.ts";
import { timezone } from "../../schedules/timetable.ts";
import { profileSettings } from "../../teams/profiles.ts";
import { teamSettings } from "../team-settings.ts";

const { workspace: _, model_id: teamModel, ...settings } = teamSettings;
const { model_id: profileModel, ...ofProfile } = profileSettings.shape;

const member = z.strictObject({
  name: field.name,
  role: field.reference.optional().describe("From the catalog. It gives a title and a charter."),
  title: field.line.optional(),
  charter: z.string().optional().describe("What it owns and how it works. Default: its role's."),
  backend: field.backend.optional(),
  model: field.anyModel.optional(),
  profile: field.reference.optional(),
  permission: field.permission.optional(),
  peer: field.reference.optional(),
  skills: field.list.optional().describe("By name, from the SKILL.md files in the workspace."),
  budget: field.budget.optional().describe("For each day."),
});

const profile = z.strictObject({ name: field.name, model: profileModel, ...ofProfile });

const schedule = z.strictObject({
  when: field.line.describe("cron:EXPRESSION, every:DURATION, or at:ISO_TIME."),
  text: field.text,
  goal: z.boolean().optional().describe("The text is a goal, which is planned and started."),
  topic: field.line.optional(),
  to: field.line.optional(),
  timezone: timezone.optional(),
});

export const teamFileSchema = z
  .strictObject({
    name: field.name,
    workspace: field.text.optional().describe("A folder inside the one that holds this file. Default: that one."),
    model: teamModel,
    model_id: teamModel.describe("The same as model."),
    ...settings,
    budget: field.budget.optional().describe("For the whole team, each day."),
    members: z.array(member).optional(),
    profiles: z.array(profile).optional().describe("Profiles are shared by all the teams of a host."),
    schedules: z.array(schedule).optional(),
    forge: forgeSettings.strict().optional().describe("Without it, the team's connection stays as it is."),
  })
  .meta({ title: TEAM_FILE, description: "A Troupe team. `troupe apply` makes the team match it." });

/** As it is written, so that its values can be given to operations. */
export type TeamFile = z.input<typeof teamFileSchema>;
export type MemberEntry = z.input<typeof member>;
export type ProfileEntry = z.input<typeof profile>;
export type ScheduleEntry = z.input<typeof schedule>;

export const teamFileJsonSchema = () => z.toJSONSchema(teamFileSchema, { io: "input", target: "draft-7" });
