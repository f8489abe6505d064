import { follow } from "./graphs.ts";
import { use } from "./scripted-model.ts";

/** The Coordinator's scripted steps for a goal: this plan, and then nothing. */
export const plans = (name, tasks) => [
  (request) => use("graph_create", { name, tasks, goal_id: request.id("goal") }),
  "",
];

/** A member's scripted steps for a task. */
export const builds = (files, summary = "Done.") => [
  ...Object.entries(files).map(([path, content]) => use("write_file", { path, content })),
  use("task_submit", { summary }),
];

export const approves = (summary = "It is sound.") => [use("task_submit", { outcome: "approve", summary })];

/** Gives a goal, and follows its graph once it has one. */
export async function giveGoal(world, goal, more) {
  const { goalId: goal_id } = await world.call("graph_draft", { goal, start: true, ...more });
  const graph_id = await world.until(async () => (await world.call("goal_get", { goal_id })).graphId);
  return { ...follow(world, await world.call("graph_get", { graph_id })), goal_id };
}
