import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { takePreparation } from "../../../workspace/checkouts/preparation.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import { type CommandContext, runOwnerCommand, type Verification } from "../commands/team-commands.ts";

/** Copies the team's ignored files into a checkout, and runs its setup there. */
export async function setUp(context: CommandContext, checkout: Checkout, prefix: string): Promise<Verification> {
  const { team } = context;
  await takePreparation(checkout.layout);
  await checkout.copyIn(prefix, commandSettingsOf(team).copy);
  return runOwnerCommand(context, "setup", team.setup_command, checkout.place(prefix));
}

export interface CheckResults {
  passed: (Verification & { command: string })[];
  failed: Verification | undefined;
}

/** Runs each check until one fails. `setup` is how the checkout's setup went. */
export async function runChecks(
  context: CommandContext,
  checkout: Checkout,
  prefix: string,
  checks: string[],
  setup: Verification,
): Promise<CheckResults> {
  const passed: CheckResults["passed"] = [];
  if (setup.failure) return { passed, failed: setup };
  for (const command of checks) {
    const result = await runOwnerCommand(context, "check", command, checkout.place(prefix));
    if (result.failure) return { passed, failed: result };
    passed.push({ ...result, command });
  }

  return { passed, failed: undefined };
}

/** Prepares a merged tree, since its dependencies may have changed, and checks it. */
export async function verifyMerge(
  context: CommandContext,
  checkout: Checkout,
  prefix: string,
  checks: string[],
): Promise<CheckResults> {
  if (checks.length === 0) return { passed: [], failed: undefined };
  return runChecks(context, checkout, prefix, checks, await setUp(context, checkout, prefix));
}
