import type { RawBuilder } from "kysely";
import { sql } from "kysely";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Store } from "../../store/store.ts";

/** Counters are this host's own. Gauges are read from the store when asked for, so they cover all hosts. */
export function createMetrics({ db, cluster }: Store) {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, rows: RawBuilder<unknown>) =>
    new Gauge({
      name,
      help,
      registers,
      async collect() {
        const counted = await sql<{ count: number }>`select count(*) as count from ${rows}`.execute(db);
        this.set(counted.rows[0]?.count ?? 0);
      },
    });

  gauge(
    "troupe_queue_depth",
    "Waking messages that their members have not handled.",
    sql`members m cross join deliveries d
      where d.team_id = m.team_id and d.member = m.name and d.seq > m.cursor and d.mode = 'wake' and m.retired_at is null`,
  );
  gauge("troupe_turns_running", "Turns that have begun and not ended.", sql`turns where ended_at is null`);
  gauge("troupe_approvals_pending", "Items that wait for the operator.", sql`approvals where status = 'pending'`);
  if (cluster) {
    gauge("troupe_hosts", "Hosts that are up.", sql`hosts`);
    const due = sql`graphile_worker.jobs where run_at <= now() and task_identifier = 'tend'`;
    gauge("troupe_jobs_due", "Jobs that wait for a host to look at a team.", due);
  }

  return {
    registry,
    turnSeconds: new Histogram({
      name: "troupe_turn_duration_seconds",
      help: "From a turn's start to its end, waits included.",
      labelNames: ["backend", "status"],
      buckets: [0.1, 1, 5, 15, 60, 180, 600, 1800],
      registers,
    }),
    tokens: new Counter({
      name: "troupe_tokens_total",
      help: "Tokens of the turns that have ended.",
      labelNames: ["backend", "type"],
      registers,
    }),
    errors: new Counter({
      name: "troupe_errors_total",
      help: "Refused or failed requests by their code, and failed turns by their kind.",
      labelNames: ["source", "code"],
      registers,
    }),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
