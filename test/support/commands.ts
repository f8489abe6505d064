import { repository } from "./places.ts";
import { use } from "./scripted-model.ts";
import { startWorld } from "./world.ts";

export const run = (command, more) => use("run_command", { command, ...more });

export const resultsOf = (turn) => turn.steps.filter((step) => step.kind === "tool").map((step) => step.text);

/** A team whose one native member, ann, has `auto` unless `team` says otherwise. */
export async function commandWorld({ workspace = repository(), ...team } = {}, env = {}) {
  const world = await startWorld({
    env,
    team: { workspace, permission: "auto", auto_review: false, ...team },
    script: { ann: [] },
  });
  let turns = 0;
  /** Has ann take these steps in one turn. A string is a command. */
  async function start(...steps) {
    world.model.script({ ann: [...steps.map((step) => (typeof step === "string" ? run(step) : step)), ""] });
    await world.post("Go", { to: "ann" });
    turns++;
  }
  const results = async () => resultsOf(await world.turn("ann", turns));
  return Object.assign(world, {
    workspace,
    start,
    results,
    does: (...steps) => start(...steps).then(results),
    decide: async (more) =>
      world.call("approval_decide", { id: (await world.approval("action")).id, verdict: "approve", ...more }),
  });
}
