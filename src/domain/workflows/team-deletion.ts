import { existsSync } from "node:fs";
import { Refusal } from "../../core/errors.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import { typed } from "../../core/text.ts";
import { deleteTeamRows } from "../../store/team-rows.ts";
import { cachesOf } from "../../workspace/commands/caches.ts";
import { removeFolder } from "../../workspace/processes/scratch.ts";
import type { TeamContext } from "../kernel/context.ts";
import { hostTransaction } from "../kernel/context.ts";
import type { StepwiseContext } from "../kernel/operation.ts";
import { inSlices } from "../kernel/slices.ts";
import { deleteMemory } from "../knowledge/memory/erasure.ts";
import { deleteNamespacesOf, profileNamespace } from "../knowledge/recall/namespaces.ts";
import { allMembers } from "../teams/members.ts";

async function worktreesOf(context: TeamContext): Promise<string[]> {
  const { tx, team, settings } = context;
  const attempts = await tx.selectFrom("attempts").select("worktree").where("team_id", "=", team.id).execute();
  const standing = (await allMembers(context))
    .map(({ workspace }) => workspace)
    .filter((folder) => folder && isWithin(realPath(settings.worktrees), folder));
  const folders = new Set([...attempts.map(({ worktree }) => worktree), ...standing]);
  return [...folders].filter((folder): folder is string => folder !== null && existsSync(folder));
}

/** From here on the team cannot be restored, so that a crash never leaves half of one in use. */
async function beginDeletion({ tx, team, now }: TeamContext): Promise<void> {
  if (team.archived_at === null)
    throw new Refusal(
      "conflict",
      `Only an archived team can be deleted. First: troupe team archive ${typed(team.name)}`,
    );
  await tx.updateTable("teams").set({ deleted_at: now }).where("id", "=", team.id).execute();
  await tx.updateTable("peers").set({ lent_team: null, lent_member: null }).where("lent_team", "=", team.id).execute();
  // An edge refers to two tasks, which may be deleted in different batches.
  await tx
    .deleteFrom("task_edges")
    .where("task_id", "in", tx.selectFrom("tasks").select("id").where("team_id", "=", team.id))
    .execute();
}

/** Notes in a profile's shared namespace pass to another team that uses the profile, if there is one. */
async function handOverSharedNotes({ tx, team }: TeamContext): Promise<void> {
  const users = tx
    .selectFrom("members")
    .innerJoin("teams", "teams.id", "team_id")
    .select(["team_id", "profile"])
    .distinct();
  for (const { team_id, profile } of await users
    .where("deleted_at", "is", null)
    .where("profile", "is not", null)
    .execute()) {
    const shared = tx
      .selectFrom("shelves")
      .select("id")
      .where("name", "=", profileNamespace(profile ?? ""));
    await tx
      .updateTable("memories")
      .set({ team_id })
      .where("shelf", "in", shared)
      .where("team_id", "=", team.id)
      .execute();
  }
}

async function deleteMemories({ tx, team, change }: StepwiseContext): Promise<void> {
  const ids = await tx.selectFrom("memories").select("id").where("team_id", "=", team.id).execute();
  await inSlices(change, ids, async (context, { id }) => {
    const memory = await context.tx.selectFrom("memories").selectAll().where("id", "=", id).executeTakeFirst();
    if (memory) await deleteMemory(context, memory);
  });
}

/** Deletes an archived team in small steps, which can be repeated. Returns the folders that it leaves on disk. */
export async function deleteTeam(steps: StepwiseContext): Promise<string[]> {
  const { team, services, change } = steps;
  const folders = await worktreesOf(steps);
  await change((context) => beginDeletion(context).then(() => handOverSharedNotes(context)));
  // The log is numbered from its last event, so that one must not be among the team's own.
  await hostTransaction(services, async ({ emit }) => emit("team.updated", {}));
  await removeFolder(cachesOf(services.settings, team.id));
  await deleteMemories(steps);
  await deleteTeamRows(team.id, (work) => change(({ tx }) => work(tx)));
  await hostTransaction(services, async ({ tx, emit }) => {
    await deleteNamespacesOf(tx, team.id);
    await tx.deleteFrom("teams").where("id", "=", team.id).execute();
    emit("team.deleted", { team: team.name });
  });
  return folders;
}
