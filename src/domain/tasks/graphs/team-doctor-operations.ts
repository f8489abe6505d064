import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { newId } from "../../../core/id.ts";
import { shippedPath } from "../../../core/package.ts";
import { listOf, someOf } from "../../../core/text.ts";
import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { ignoredSettingsFiles } from "../../../workspace/checkouts/copies.ts";
import { owner, type StepwiseContext, stepwiseOperation } from "../../kernel/operation.ts";
import { whyAutoAsks } from "../../teams/auto-permission.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import { activeMembers } from "../../teams/members.ts";
import { likelyCauses } from "../commands/failure-causes.ts";
import { runOwnerCommand, type Verification } from "../commands/team-commands.ts";
import { uncommittedWarnings, workingRepository } from "./graph-repository.ts";
import { setUp } from "./setup-and-check.ts";
import { trialCheckout } from "./worktree-names.ts";

const findingView = z.object({
  check: z.string(),
  status: z.enum(["ok", "note", "problem"]),
  detail: z.string(),
  cure: z.string().nullable(),
  output: z.string().optional(),
  outputId: z.string().optional(),
});
type Finding = z.output<typeof findingView>;

const note = (check: string, detail: string, cure: string | null = null): Finding => ({
  check,
  status: "note",
  detail,
  cure,
});

async function settingsFindings(steps: StepwiseContext): Promise<Finding[]> {
  const { team, settings } = steps;
  const findings: Finding[] = [];
  const unset = Object.entries(commandSettingsOf(team).env).filter(
    ([name, value]) => value === null && !(name in settings.env),
  );
  if (unset.length > 0) {
    const names = listOf(unset.map(([name]) => name));
    findings.push(note("env", `The host has no ${names} to pass on.`, "Start the host from a shell that has it."));
  }
  for (const member of await activeMembers(steps)) {
    const reason = await whyAutoAsks(member, settings.env);
    if (reason) findings.push(note("auto", `${member.name}: ${reason}`));
  }
  return findings;
}

async function commandFindings(steps: StepwiseContext, checkout: Checkout, prefix: string): Promise<Finding[]> {
  const { setup_command: setup, check_command: check } = steps.team;
  async function report(kind: "setup" | "check", command: string | null, result: Verification): Promise<Finding> {
    const { failure, output, outputId } = result;
    if (!command)
      return note(kind, `The team has no ${kind} command.`, `Set one with: troupe team set --${kind} COMMAND`);
    if (!failure) return { check: kind, status: "ok", detail: `${command} passed on untouched code.`, cure: null };
    const missing = await ignoredSettingsFiles(checkout.repository, prefix, checkout.folder);
    const causes = [
      ...likelyCauses(output, { hasSetup: setup !== null }),
      missing.length > 0 && `A task's folder does not have your ${someOf(missing, 5)}. If that is needed, use --copy.`,
      `Try it in a fresh clone. If it passes there, see what differs under "Commands" in ${shippedPath("docs/guides/workspaces.md")}`,
    ];
    return {
      check: kind,
      status: "problem",
      detail: failure,
      cure: causes.filter(Boolean).join(" "),
      output,
      outputId,
    };
  }
  const prepared = await report("setup", setup, await setUp(steps, checkout, prefix));
  if (prepared.status === "problem") return [prepared];
  return [prepared, await report("check", check, await runOwnerCommand(steps, "check", check, checkout.place(prefix)))];
}

async function workspaceFindings(steps: StepwiseContext): Promise<Finding[]> {
  const { repository, prefix, head } = await workingRepository(steps);
  const checkout = trialCheckout(steps.services, repository, newId("doctor"));
  try {
    await checkout.create(head);
    const detail = `Made a task's folder from ${(await repository.currentBranch()) ?? "HEAD"} at ${head.slice(0, 10)}.`;
    return [
      { check: "workspace", status: "ok", detail, cure: null },
      ...(await uncommittedWarnings(repository)).map((warning) => note("workspace", warning)),
      ...(await commandFindings(steps, checkout, prefix)),
    ];
  } finally {
    await checkout.discard();
  }
}

export const teamDoctor = stepwiseOperation({
  name: "team_doctor",
  description:
    "Run the team's setup and check on untouched code, as a task would, and explain a failure. No model is called.",
  allow: owner,
  reach: "direct",
  input: z.object({}),
  output: z.object({ ok: z.boolean(), checks: z.array(findingView) }),
  async run(steps) {
    const found = await workspaceFindings(steps).catch((error): Finding[] => {
      if (!(error instanceof Refusal)) throw error;
      return [{ check: "workspace", status: "problem", detail: error.message, cure: null }];
    });
    const checks = [...(await settingsFindings(steps)), ...found];
    return { ok: checks.every(({ status }) => status !== "problem"), checks };
  },
});
