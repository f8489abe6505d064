import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import type { Preparation } from "../../../workspace/checkouts/preparation.ts";
import { putPreparation, takePreparation } from "../../../workspace/checkouts/preparation.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import { type CommandContext, runOwnerCommand, type Verification } from "../commands/team-commands.ts";

export interface SetupResult extends Verification {
  /** Set if the checkout could serve again for a commit with the same inputs. */
  preparation?: Preparation | undefined;
}

/** Copies the team's ignored files into a checkout, and runs its setup there. */
export async function setUp(context: CommandContext, checkout: Checkout, prefix: string): Promise<Verification> {
  const { team } = context;
  await takePreparation(checkout.layout);
  await checkout.copyIn(prefix, commandSettingsOf(team).copy);
  return runOwnerCommand(context, "setup", team.setup_command, checkout.place(prefix));
}

/** Runs each check on a merged tree until one fails. `prepare` comes first, since the dependencies may have changed. */
export async function verifyMerge(
  context: CommandContext,
  checkout: Checkout,
  prefix: string,
  checks: string[],
  prepare = (): Promise<SetupResult> => setUp(context, checkout, prefix),
) {
  const passed: (Verification & { command: string })[] = [];
  if (checks.length === 0) return { passed, failed: undefined };
  const { preparation, ...setup } = await prepare();
  if (setup.failure) return { passed, failed: setup };
  for (const command of checks) {
    const result = await runOwnerCommand(context, "check", command, checkout.place(prefix));
    if (result.failure) return { passed, failed: result };
    passed.push({ ...result, command });
  }
  if (preparation) await putPreparation(checkout.layout, preparation);
  return { passed, failed: undefined };
}
