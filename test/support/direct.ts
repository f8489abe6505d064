import { readSettings } from "../../src/core/settings.ts";
import { invoke } from "../../src/domain/invoke.ts";
import { openStore } from "../../src/store/store.ts";
import { TEAM } from "./api.ts";
import { testClock } from "./clock.ts";

/** A store with no host on it, so that nothing changes but by the caller. */
export async function withStore(env, work) {
  const [settings, clock] = [readSettings(env), testClock()];
  const store = await openStore({ ...settings, asHost: false, onError: console.error });
  const services = { store, settings, clock };
  const call = (name, input = {}, more = {}) => invoke(services, { actor: { role: "owner" }, ...more }, name, input);
  return work(call, store).finally(() => store.close());
}

const HOST_READS = "team_list profile_list token_list price_list peer_list telegram_get";
const TEAM_READS = `team_get team_feed topic_list team_contracts turn_list memory_search decision_list decision_inbox_list
  session_list skill_list task_list graph_list schedule_list`;

/** What a user can read of the test's team. */
export const readEverything = (env) =>
  withStore(env, async (call) => {
    const read = (name, input) => call(name, { project_id: TEAM, ...input });
    const each = ({ items }, name, key) => Promise.all(items.map(({ id }) => read(name, { [key]: id })));
    const all = {};
    for (const name of HOST_READS.split(/\s+/)) all[name] = await call(name);
    for (const name of TEAM_READS.split(/\s+/)) all[name] = await read(name);
    return {
      ...all,
      approvals: await read("approval_list", { status: "all" }),
      usage: await read("usage_get"),
      recalled: await read("team_recall", { query: "orders" }),
      turns: await each(all.turn_list, "turn_get", "turn_id"),
      contracts: await each(all.team_contracts, "team_contracts", "contract_id"),
      graphs: await each(all.graph_list, "graph_get", "graph_id"),
      evidence: await each(all.graph_list, "graph_evidence", "graph_id"),
    };
  });
