import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import { type CommandContext, runOwnerCommand, type Verification } from "../commands/team-commands.ts";

/** Copies the team's ignored files into a checkout, and runs its setup there. */
export async function setUp(context: CommandContext, checkout: Checkout, prefix: string): Promise<Verification> {
  const { team } = context;
  await checkout.copyIn(prefix, commandSettingsOf(team).copy);
  return runOwnerCommand(context, "setup", team.setup_command, checkout.place(prefix));
}

/** Prepares a merged tree, since its dependencies may have changed, and runs each check until one fails. */
export async function verifyMerge(context: CommandContext, checkout: Checkout, prefix: string, checks: string[]) {
  const passed: (Verification & { command: string })[] = [];
  const setup = checks.length > 0 ? await setUp(context, checkout, prefix) : undefined;
  if (setup?.failure) return { passed, failed: setup };
  for (const command of checks) {
    const result = await runOwnerCommand(context, "check", command, checkout.place(prefix));
    if (result.failure) return { passed, failed: result };
    passed.push({ ...result, command });
  }
  return { passed, failed: undefined };
}
