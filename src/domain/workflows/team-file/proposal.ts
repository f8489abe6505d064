import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { isInstalled } from "../../../core/executables.ts";
import * as field from "../../../core/fields.ts";
import { Folder } from "../../../core/folder.ts";
import { oneOf } from "../../../core/lists.ts";
import { listOf, slugify } from "../../../core/text.ts";
import type { BackendName } from "../../../core/vocabulary.ts";
import { codingAgents } from "../../../core/vocabulary.ts";
import { PACKAGES } from "../../../workspace/network/network-list.ts";
import type { Choice } from "../../access/model-choices.ts";
import { findChoices } from "../../access/model-choices.ts";
import { survey } from "../../casting/repository-survey.ts";
import { matchRoles } from "../../casting/role-match.ts";
import { findToolchains } from "../../casting/toolchains.ts";
import type { HostContext } from "../../kernel/context.ts";
import { unpricedModel } from "../../spend/unpriced.ts";
import { readCatalog, roleNamed } from "../../teams/catalog.ts";
import type { MemberEntry, TeamFile } from "./schema.ts";
import { teamFileText } from "./writing.ts";
export const proposalInput = z.object({
  name: field.name.optional().describe("Default: the folder's."),
  backend: field.backend.exclude(["peer", "external"]).optional(),
  model_id: field.anyModel.optional(),
  permission: field.permission.default("auto"),
  setup: field.text.nullish().describe("Default: what the project's files suggest. Null is none."),
  check: field.text.nullish(),
  dollars: z
    .number()
    .positive()
    .optional()
    .describe("The daily budget. Default: 10, or tokens if the model has no known price."),
  role_ids: field.list.optional().describe("Default: one or two builders that fit the project, and a reviewer."),
});

type Wishes = z.output<typeof proposalInput>;

const DAILY = { dollars: 10, tokens: 5_000_000 };

/** Roles that a project's dependencies can call for, beside a generalist. */
const SPECIALISTS = ["frontend-engineer", "backend-engineer", "mobile-engineer", "ml-engineer", "data-engineer"];

const PLAIN_NAMES: Record<string, string> = { "software-engineer": "dev", "code-reviewer": "reviewer" };

async function castFor(
  { settings }: HostContext,
  workspace: string,
  role_ids: string[] | undefined,
): Promise<MemberEntry[]> {
  const catalog = readCatalog(settings);
  const project = await survey(workspace, catalog.roles, settings.limits);
  const specialist = matchRoles(catalog.roles, "", project).find(
    ({ role }) =>
      SPECIALISTS.includes(role.id) && role.dependencies.some((name) => project.dependencies.includes(name)),
  );
  const ids = role_ids?.length
    ? role_ids.map((id) => roleNamed(catalog, id).id)
    : ["software-engineer", ...(specialist ? [specialist.role.id] : []), "code-reviewer"];
  return [...new Set(ids)].map((role) => ({ name: PLAIN_NAMES[role] ?? role.replace(/-engineer$/, ""), role }));
}

/** What was asked for, else the host's default, else the first thing that was found. */
function staffingFor(
  { settings }: HostContext,
  { backend, model_id: model }: Wishes,
  [found]: Choice[],
): { backend: Exclude<BackendName, "peer">; model?: string | undefined } {
  if (backend && backend !== "native") return { backend, model };
  if (model || backend) return { backend: "native", model: model ?? settings.model };
  if (settings.backend !== "native" || settings.model)
    return { backend: settings.backend, model: settings.backend === "native" ? settings.model : undefined };
  return { backend: oneOf(codingAgents, found?.backend ?? "") ?? "native", model: found?.model ?? undefined };
}

/** A first team for a repository. It reads files and asks providers for their lists, but calls no model and runs nothing. */
export async function proposeTeam(context: HostContext, workspace: string, wishes: Wishes) {
  const { settings } = context;
  const [toolchain, ...others] = findToolchains(new Folder(workspace, settings.limits));
  const { setup = toolchain?.setup, check = toolchain?.check, permission } = wishes;
  const choices = await findChoices(settings);
  const { backend, model } = staffingFor(context, wishes, choices);
  const isNative = backend === "native";
  const unpriced = await unpricedModel(context, { backend, model: model ?? null });
  const inTokens = !wishes.dollars && (unpriced !== undefined || (isNative && !model));
  const members = await castFor(context, workspace, wishes.role_ids);
  const file: TeamFile = {
    name: wishes.name ?? (slugify(basename(workspace)).replace(/^_+|_+$/g, "") || "team"),
    backend: isNative && !model ? undefined : backend,
    model: isNative ? model : undefined,
    permission,
    setup: setup ?? undefined,
    // Below the top of a repository, setup may build other packages of it, which the workspace's files do not show.
    setup_inputs:
      setup === toolchain?.setup && existsSync(join(workspace, ".git")) ? toolchain?.setupInputs : undefined,
    check: check ?? undefined,
    network: [PACKAGES],
    resume_tasks: true,
    context_related: true,
    notify: "all",
    budget: inTokens ? { tokens: DAILY.tokens } : { dollars: wishes.dollars ?? DAILY.dollars },
    members: members.map((member) => ({ ...member, model: isNative ? undefined : model })),
  };
  const program = setup?.split(" ")[0] ?? check?.split(" ")[0];
  const notes = [
    !check && "No check was found, so nothing will test the members' changes.",
    others.length > 0 &&
      `The commands are for ${toolchain?.name}. There are also files for ${listOf(others.map(({ name }) => name))}.`,
    program && /^\w+$/.test(program) && !isInstalled(settings, program) && `${program} is not on the host's PATH.`,
    isNative && !model && "No key, Ollama or coding CLI was found, so the team has no model yet.",
    unpriced &&
      `${unpriced} has no known price, so ${inTokens ? "the budget is in tokens" : "a budget in dollars will park the team"}. Set one with: troupe price`,
  ];
  return {
    content: teamFileText(file),
    notes: notes.filter((note) => typeof note === "string"),
    choices,
    name: file.name,
    backend,
    model: model ?? null,
    setup: setup ?? null,
    check: check ?? null,
  };
}
