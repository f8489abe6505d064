import { Refusal } from "../../core/errors.ts";
import { listOf } from "../../core/text.ts";
import type { CastIntent, CastMode } from "../../core/vocabulary.ts";
import type { Cast } from "../../store/tables/casting.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import type { Catalog } from "../teams/catalog.ts";
import { roleNamed, scenarioNamed } from "../teams/catalog.ts";
import { activeMembers, isProjectMember } from "../teams/members.ts";
import { workspaceFolder } from "../teams/workspace.ts";
import { hasRole } from "./proposals.ts";
import type { Survey } from "./repository-survey.ts";
import { survey } from "./repository-survey.ts";
import { askForRoles } from "./role-advice.ts";
import type { Nomination } from "./role-match.ts";
import { fillTeam, matchRoles } from "./role-match.ts";

interface CastRequest {
  mode?: CastMode;
  goal?: string;
  scenario_id?: string;
  role_ids?: string[];
  team_size?: number;
  intent?: CastIntent;
}

interface Selection {
  mode: CastMode;
  nominations: Nomination[];
  warnings: string[];
  rationale: string | null;
  isFallback?: boolean;
}

/** The most that a model may propose unasked. */
const LARGEST_ADVISED = 8;

function modeOf({ mode, goal, scenario_id, role_ids }: CastRequest): CastMode {
  return mode ?? (scenario_id ? "scenario" : goal ? "free_text" : role_ids?.length ? "manual" : "analysis");
}

function needed<T>(value: T | undefined, argument: string, mode: CastMode): T {
  if (!value) throw new Refusal("invalid", `${argument}: is required in ${mode} mode.`);
  return value;
}

async function advised(
  steps: StepwiseContext,
  { roles }: Catalog,
  request: CastRequest,
  required: Nomination[],
  staffing: Cast["staffing"],
  project: Survey | undefined,
) {
  const { goal, team_size: size, intent } = request;
  const kept = intent === "augment" ? (await activeMembers(steps)).filter(isProjectMember) : [];
  const isNew = ({ role }: Nomination) => !kept.some((member) => hasRole(member, role));
  const vacant = roles.filter((role) => isNew({ role, reason: null }));
  const matches = matchRoles(roles, goal ?? "", project).filter(isNew);
  const brief = {
    goal,
    size,
    project,
    required: required.map(({ role }) => role.id),
    present: kept.map(({ name, role_id, role_title }) => ({ name, role: role_id ?? role_title })),
  };
  try {
    const { nominations, unknown, rationale } = await askForRoles(steps, roles, staffing, brief);
    const explained = required.map((pick) => nominations.find(({ role }) => role === pick.role) ?? pick);
    const chosen = [...explained, ...nominations.filter((pick) => !explained.includes(pick) && isNew(pick))].slice(
      0,
      size ?? Math.max(LARGEST_ADVISED, required.length),
    );
    const warnings =
      unknown.length > 0 ? [`The model also named ${listOf(unknown)}, which the catalog does not have.`] : [];
    const doubled = nominations
      .filter((pick) => !explained.includes(pick) && !isNew(pick))
      .map(({ role }) => role.title);
    if (doubled.length > 0) warnings.push(`The model also named ${listOf(doubled)}, which the team has already.`);
    return { nominations: size ? fillTeam(vacant, chosen, matches, size) : chosen, warnings, rationale };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const basis = project ? "the project's files and dependencies" : "keywords in the goal";
    const nothing = matches.length === 0 ? " Nothing matched, so these are generalists." : "";
    return {
      nominations: fillTeam(vacant, required, matches, size),
      isFallback: true,
      warnings: [`${error.message} The roles were matched by ${basis}, without a model.${nothing}`],
      rationale: null,
    };
  }
}

export async function chooseRoles(
  steps: StepwiseContext,
  catalog: Catalog,
  request: CastRequest,
  staffing: Cast["staffing"],
): Promise<Selection> {
  const mode = modeOf(request);
  const named = (ids: string[]) => ids.map((id) => ({ role: roleNamed(catalog, id), reason: null }));
  const required = named(request.role_ids ?? []);
  if (mode === "manual") {
    needed(required.length, "role_ids", mode);
    return { mode, nominations: required, warnings: [], rationale: null };
  }
  if (mode === "scenario") {
    const { roles, summary } = scenarioNamed(catalog, needed(request.scenario_id, "scenario_id", mode));
    // Roles that were named beside a scenario are the user's changes to it.
    const nominations = required.length > 0 ? required : named(roles).slice(0, request.team_size);
    return { mode, nominations, warnings: [], rationale: summary || null };
  }
  if (required.length > (request.team_size ?? Infinity))
    throw new Refusal("invalid", "team_size: is less than the number of role_ids.");
  if (mode === "free_text") needed(request.goal, "goal", mode);
  const project =
    mode === "analysis" ? await survey(workspaceFolder(steps).root, catalog.roles, steps.settings.limits) : undefined;
  const selection = await advised(steps, catalog, request, required, staffing, project);
  if (project?.isPartial) selection.warnings.push("The workspace is large, and only its top levels were looked at.");
  return { mode, ...selection };
}
