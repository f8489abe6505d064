import { type SqlBool, sql } from "kysely";
import type { Database } from "../../store/tables.ts";
import { clearBlocks } from "../approvals/blocks.ts";
import type { TeamContext } from "../kernel/context.ts";
import type { Attempt } from "../tasks/graphs/attempts.ts";
import { liveAttempts } from "../tasks/graphs/attempts.ts";
import { moveNode, nodeById } from "../tasks/graphs/graphs.ts";
import { uncertainAfterCrash } from "../tasks/graphs/stages.ts";
import { abandonWorktree } from "../tasks/graphs/step-leases.ts";
import { endTurn } from "../turns/turn-end.ts";
import { markUncertain } from "./graphs/interventions.ts";

const isLeftBehind = sql<SqlBool>`not exists (select 1 from hosts where hosts.id = host_id)`;

const orphanedTurns = (db: Database) => db.selectFrom("turns").where("ended_at", "is", null).where(isLeftBehind);

const orphanedLeases = (db: Database) => db.selectFrom("leases").where("team_id", "is not", null).where(isLeftBehind);

const orphanedWaits = (db: Database) =>
  db
    .selectFrom("asks")
    .where("waiting", "=", sql.lit(1 as const))
    .where("host_id", "is not", null)
    .where(isLeftBehind);

/** The teams in which a host that is gone has left something. */
export async function teamsWithOrphans(db: Database): Promise<string[]> {
  const rows = await orphanedLeases(db)
    .select("team_id")
    .union(orphanedTurns(db).select("team_id"))
    .union(orphanedWaits(db).select("team_id"))
    .execute();
  return rows.flatMap((row) => row.team_id ?? []);
}

/** A task that is cut off more often than this may be what ends the host. */
const MOST_RESUMPTIONS = 5;

/**
 * Leaves an attempt at its stage. Its check is then run again, or its member's mail is offered again with the steps that are
 * uncertain, as after any turn that was cut off. Returns false if the task has had its share of that.
 */
async function letGoOn(context: TeamContext, attempt: Attempt): Promise<boolean> {
  const earlier = context.tx
    .selectFrom("evidence")
    .select("id")
    .where("task_id", "=", attempt.task_id)
    .where("kind", "=", "uncertain");
  if ((await earlier.limit(MOST_RESUMPTIONS).execute()).length >= MOST_RESUMPTIONS) return false;
  const text = `The host stopped during ${attempt.member}'s attempt. It goes on in its folder.`;
  await moveNode(
    context,
    await nodeById(context, attempt.task_id),
    {},
    { kind: "uncertain", text, attemptId: attempt.id },
  );
  return true;
}

/**
 * Settles what hosts that are gone have left. Nothing is replayed. Preparing and merging are the host's own and safe to
 * repeat, and a review changes nothing, so only an attempt that was being worked on or checked becomes uncertain.
 */
export async function settleOrphans(context: TeamContext, { afterOutage = false } = {}): Promise<void> {
  const { tx, team } = context;
  const turns = await orphanedTurns(tx).selectAll().where("team_id", "=", team.id).execute();
  const leases = await orphanedLeases(tx).selectAll().where("team_id", "=", team.id).execute();

  const running = liveAttempts(context).where("kind", "=", "work").where("stage", "in", uncertainAfterCrash);
  for (const attempt of await running.execute()) {
    const wasInHand =
      turns.some((turn) => turn.conversation === attempt.conversation) ||
      leases.some((lease) => lease.attempt_id === attempt.id);
    if (team.resume_tasks && (!wasInHand || (await letGoOn(context, attempt)))) continue;
    if (wasInHand || afterOutage) await markUncertain(context, attempt);
  }
  for (const turn of turns) await endTurn(context, turn.id, { status: "cut-off", cause: "the host stopped" });
  for (const { name, attempt_id } of leases) {
    await tx.deleteFrom("leases").where("name", "=", name).execute();
    // On SQLite a host is known to be dead, or this one would not have the store.
    if (attempt_id && context.settings.databaseUrl) await abandonWorktree(context, attempt_id);
  }
  if (leases.length > 0) context.emit("graph.updated", {});

  // External members' connections are gone too. Their questions stay open, and the answers will come as mail.
  const waits = orphanedWaits(tx).select("id").where("team_id", "=", team.id);
  await tx.updateTable("asks").set({ waiting: 0 }).where("id", "in", waits).execute();
}

/** When a host starts. `afterOutage` says that no other is up. */
export async function recoverOnStart(context: TeamContext, afterOutage: boolean): Promise<void> {
  await settleOrphans(context, { afterOutage });
  // A new host is how a corrected key or setting arrives, or a workspace that the others lack.
  await clearBlocks(context, (block) => block.cause === "setup");
}
