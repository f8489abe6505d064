import type { Checkout } from "../../../workspace/checkouts/checkout.ts";
import { takePreparation } from "../../../workspace/checkouts/preparation.ts";
import { SetupArchive } from "../../../workspace/checkouts/setup-archive.ts";
import { setupKey } from "../../../workspace/checkouts/setup-key.ts";
import { teamVariables } from "../../../workspace/commands/environment.ts";
import { commandSettingsOf } from "../../teams/command-settings.ts";
import type { CommandContext, Verification } from "../commands/team-commands.ts";
import type { SetupResult } from "./setup-and-check.ts";
// A setup is not run again while its inputs are unchanged, nor a check on a tree that has passed it.

import { setUp } from "./setup-and-check.ts";

const REUSED: Verification = { failure: undefined, output: "" };

function keyOf({ services, team }: CommandContext, { repository }: Checkout, prefix: string, commit: string) {
  const { setupInputs: inputs, copy, env } = commandSettingsOf(team);
  const variables = teamVariables(env, services.settings.env);
  return setupKey(repository, commit, { command: team.setup_command, inputs, prefix, copy, variables });
}

/** For a checkout that has no untracked files yet. */
async function restoreOrSetUp(
  context: CommandContext,
  checkout: Checkout,
  prefix: string,
  key: string,
  commit: string,
) {
  const archive = new SetupArchive(checkout.repository.machine, context.team.id, key);
  const first = await archive.makeOnce(async () => {
    const result = await setUp(context, checkout, prefix);
    if (result.failure) return result;
    await archive.save(
      checkout.folder,
      (await checkout.hasVisibleChanges()) ? undefined : await checkout.untrackedPaths(),
    );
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

/** As `setUp`, for a checkout that holds `commit` and nobody's work. */
export async function setUpOrReuse(
  context: CommandContext,
  checkout: Checkout,
  prefix: string,
  commit: string,
): Promise<SetupResult> {
  const [key, earlier] = [await keyOf(context, checkout, prefix, commit), await takePreparation(checkout.layout)];
  if (key && key === earlier?.setupKey) return { ...REUSED, preparation: { setupKey: key } };

  const isArchived = key && context.team.setup_command && (await checkout.untrackedPaths()).length === 0;
  const result = await (isArchived
    ? restoreOrSetUp(context, checkout, prefix, key, commit)
    : setUp(context, checkout, prefix));
  const isKnown = key && !result.failure && !(await checkout.hasVisibleChanges());
  return { ...result, preparation: isKnown ? { setupKey: key } : undefined };
}

/**
 * Whether `commit` has passed all these checks in the member's checkout just as it would in one of the host's own. The setup that
 * it had there is that of the commit on which the member began, so the member must not have changed what setup reads.
 */
export async function hasPassedAlready(
  context: CommandContext,
  checkout: Checkout,
  prefix: string,
  { commit, checks }: { commit: string; checks: string[] },
): Promise<boolean> {
  const { passed, setupKey } = (await takePreparation(checkout.layout)) ?? {};
  if (passed?.commit !== commit || checks.some((check) => check !== passed.check)) return false;
  return setupKey === (await keyOf(context, checkout, prefix, commit));
}
