import { existsSync } from "node:fs";
import { SECOND, sleepUntil } from "../../core/clock.ts";
import type { DomainEvent } from "../../core/events.ts";
import { forgeOf, withDefaults } from "../../domain/forges/connection.ts";
import type { Team, TeamContext } from "../../domain/kernel/context.ts";
import { readOnlyContext, TeamDeleted, teamTransaction, withTeam } from "../../domain/kernel/context.ts";
import type { StepwiseContext } from "../../domain/kernel/operation.ts";
import { pollForge } from "../../domain/workflows/forges/poll.ts";
import { unpack } from "../../store/columns.ts";
import type { Runtime } from "../turns/turn.ts";

const OWNER = { role: "owner" } as const;

const leaseOf = ({ team }: TeamContext) => `forge:${team.id}`;

const ownLease = (context: TeamContext) =>
  context.tx
    .selectFrom("leases")
    .select("name")
    .where("name", "=", leaseOf(context))
    .where("host_id", "=", context.hostId ?? "");

/** Whether an event may have given the host something to write to the forge. */
const isNews = (event: DomainEvent) =>
  event.type === "forge.requested" ||
  event.type === "team.restored" ||
  (event.type === "approval.opened" && event.data.kind === "escalation") ||
  (event.type === "graph.updated" && (event.data.status === "completed" || event.data.status === "cancelled"));

/** Takes the lease if this host is to poll now. Otherwise it says when to look again, or null if there is no forge. */
async function claim(context: TeamContext, hasNews: boolean): Promise<{ team?: Team; next: number | null }> {
  const { tx, team, now, hostId } = context;
  const forge = await forgeOf(context);
  if (!forge || team.archived_at !== null) return { next: null };
  const { poll } = withDefaults(unpack(forge.settings));
  const dueAt = Math.max(forge.quiet_until ?? 0, hasNews ? 0 : Math.min(forge.polled_at ?? 0, now) + poll);
  if (dueAt > now) return { next: dueAt };
  // Among several hosts, one that lacks the workspace leaves it to the others.
  if (context.settings.databaseUrl && !existsSync(team.workspace ?? "")) return { next: now + poll };
  await tx
    .insertInto("leases")
    .values({ name: leaseOf(context), host_id: hostId ?? "", team_id: team.id })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await ownLease(context).executeTakeFirst()) ? { team, next: now } : { next: now + poll };
}

/** Polls each team's forge. A lease lets only one host at a time do that for a team, and a host that has lost it can change nothing. */
export class ForgePoller {
  readonly #stopping = new AbortController();
  /** By team. Aborting `sleep` has it poll at once. */
  readonly #loops = new Map<string, { sleep: AbortController; done: Promise<void> }>();
  #stopListening = () => {};

  constructor(private readonly runtime: Runtime) {}

  async start(): Promise<void> {
    const { events, db } = this.runtime.store;
    this.#stopListening = events.listen((event) => {
      const isConnecting = event.type === "forge.requested" || event.type === "team.restored";
      if (event.teamId && isNews(event) && (isConnecting || this.#loops.has(event.teamId))) this.#wake(event.teamId);
    });
    for (const { team_id } of await db.selectFrom("forges").select("team_id").execute()) this.#wake(team_id);
  }

  async stop(): Promise<void> {
    this.#stopListening();
    this.#stopping.abort();
    for (const { sleep } of this.#loops.values()) sleep.abort();
    await Promise.all([...this.#loops.values()].map(({ done }) => done));
  }

  #wake(teamId: string): void {
    const loop = this.#loops.get(teamId) ?? { sleep: new AbortController(), done: Promise.resolve() };
    loop.sleep.abort();
    if (this.#loops.has(teamId)) return;
    this.#loops.set(teamId, loop);
    loop.done = this.#keepPolling(teamId, loop).finally(() => this.#loops.delete(teamId));
  }

  async #keepPolling(teamId: string, loop: { sleep: AbortController }): Promise<void> {
    const { clock, log } = this.runtime;
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      const hasNews = loop.sleep.signal.aborted;
      loop.sleep = new AbortController();
      const next = await this.#pollIfDue(teamId, hasNews).catch((err) => {
        if (err instanceof TeamDeleted) return null;
        if (!signal.aborted) log.error({ err }, "could not poll a forge");
        return clock.now() + 10 * SECOND;
      });
      if (next === null && !loop.sleep.signal.aborted) return;
      await sleepUntil(clock, next ?? 0, loop.sleep.signal);
    }
  }

  async #pollIfDue(teamId: string, hasNews: boolean): Promise<number | null> {
    const { runtime } = this;
    const { team, next } = await teamTransaction(runtime, teamId, (context) => claim(context, hasNews));
    if (!team) return next;
    const change: StepwiseContext["change"] = (work) =>
      teamTransaction(runtime, teamId, async (context) => {
        if (!(await ownLease(context).executeTakeFirst())) throw new Error("Another host has taken the forge over.");
        return work(Object.assign(context, { actor: OWNER }));
      });
    try {
      await pollForge({
        ...withTeam(readOnlyContext(runtime), team),
        actor: OWNER,
        services: runtime,
        signal: this.#stopping.signal,
        change,
      });
    } finally {
      await teamTransaction(runtime, teamId, (context) =>
        context.tx.deleteFrom("leases").where("name", "in", ownLease(context)).execute(),
      );
    }
    return next;
  }
}
