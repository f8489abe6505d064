// 3,000 members in 300 teams on three hosts, with a model that takes 30 seconds, so the ideal is 100 turns a second. Each host
// has room for a third of them. The model, the client, the hosts and PostgreSQL all share this machine. Linux only.

import { busyMembers, withPostgres } from "./support/busy-members.js";
import { verdict } from "./support/measure.js";

const { share, peakMiB } = await withPostgres((env) =>
  busyMembers({
    teams: 300,
    hosts: 3,
    modelMs: 30_000,
    measuredMs: 60_000,
    env: { ...env, TROUPE_CONCURRENCY: "1000" },
  }),
);
verdict("Share of the ideal turn rate", share, { atLeast: 0.9 });
verdict("The largest host's peak memory, in MiB", peakMiB, { atMost: 600 });
