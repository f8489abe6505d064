// A setup is not run again while its inputs are unchanged.

import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { putPreparation, takePreparation } from "../../../workspace/checkouts/preparation.ts";
import { SetupArchive } from "../../../workspace/checkouts/setup-archive.ts";
import { setupKey } from "../../../workspace/checkouts/setup-key.ts";
import { teamVariables } from "../../../workspace/commands/environment.ts";
import type { Team } from "../../kernel/context.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import type { CommandContext, Verification } from "../commands/team-commands.ts";
import type { CheckResults } from "./setup-and-check.ts";
import { runChecks, setUp, verifyMerge } from "./setup-and-check.ts";

/** A checkout that holds a commit and nobody's work. `prefix` is the workspace's path in it. */
export interface CleanCheckout {
  checkout: Checkout;
  prefix: string;
  commit: string;
}

const REUSED: Verification = { failure: undefined, output: "" };

export const reusesSetup = (team: Team) =>
  team.setup_command !== null && commandSettingsOf(team).setupInputs.length > 0;

export function setupKeyOf({ services, team }: CommandContext, { checkout, prefix, commit }: CleanCheckout) {
  const { setupInputs: inputs, copy, env } = commandSettingsOf(team);
  const variables = teamVariables(env, services.settings.env);
  return setupKey(checkout.repository, commit, { command: team.setup_command, inputs, prefix, copy, variables });
}

const archiveOf = ({ team }: CommandContext, { repository }: Checkout, key: string) =>
  new SetupArchive(repository.machine, team.id, key);

/** For a checkout that has no untracked files yet. */
async function restoreOrSetUp(context: CommandContext, { checkout, prefix, commit }: CleanCheckout, key: string) {
  const archive = archiveOf(context, checkout, key);
  const first = await archive.makeOnce(async () => {
    const result = await setUp(context, checkout, prefix);
    if (result.failure) return result;
    if (await checkout.hasVisibleChanges()) await archive.markUnusable();
    else await archive.save(checkout.folder, await checkout.untrackedPaths());
    return result;
  });
  if (first) return first;
  if (!(await archive.isUsable())) return setUp(context, checkout, prefix);

  await checkout.copyIn(prefix, commandSettingsOf(context.team).copy);
  if ((await archive.restore(checkout.folder)) && !(await checkout.hasVisibleChanges())) return REUSED;
  // The archive is damaged, or this commit tracks one of its files.
  await archive.discard();
  await checkout.create(commit);
  return setUp(context, checkout, prefix);
}

/** As `setUp`. It gives the setup's `key` if the checkout could serve again for a commit with the same one. */
export async function setUpOrReuse(context: CommandContext, clean: CleanCheckout) {
  const { checkout, prefix } = clean;
  const [key, earlier] = [await setupKeyOf(context, clean), await takePreparation(checkout.layout)];
  if (key && key === earlier?.setupKey) return { setup: REUSED, key };

  const isArchived = key && context.team.setup_command && (await checkout.untrackedPaths()).length === 0;
  const setup = await (isArchived ? restoreOrSetUp(context, clean, key) : setUp(context, checkout, prefix));
  return { setup, key: key && !setup.failure && !(await checkout.hasVisibleChanges()) ? key : undefined };
}

/** As `verifyMerge`. A reused setup may be stale, which is no member's fault, so a check fails only after a real one. */
export async function verifyWithReuse(
  context: CommandContext,
  clean: CleanCheckout,
  checks: string[],
): Promise<CheckResults> {
  const { checkout, prefix } = clean;
  if (checks.length === 0 || !reusesSetup(context.team)) return verifyMerge(context, checkout, prefix, checks);
  const { setup, key } = await setUpOrReuse(context, clean);
  const results = await runChecks(context, checkout, prefix, checks, setup);
  if (key && !results.failed) await putPreparation(checkout.layout, { setupKey: key });
  if (!results.failed || setup !== REUSED) return results;

  await checkout.create(clean.commit);
  const afresh = await verifyMerge(context, checkout, prefix, checks);
  if (key && !afresh.failed) await archiveOf(context, checkout, key).markUnusable();
  return afresh;
}
