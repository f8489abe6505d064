import { z } from "zod";
import { iso } from "../../../core/clock.ts";
import * as field from "../../../core/fields.ts";
import { goalStatuses } from "../../../core/vocabulary.ts";
import { everyone, teamOperation } from "../../kernel/operation.ts";
import { mapPage, pageInput, pageOf, readPage } from "../../kernel/page.ts";
import type { Goal } from "./goals.ts";
import { goalById, goalsOf } from "./goals.ts";

const goalView = z.object({
  id: z.string(),
  text: z.string(),
  topic: z.string(),
  status: z.enum(goalStatuses),
  starts: z.boolean().describe("Its graph starts as soon as it is planned."),
  graphId: z.string().nullable().describe("The latest graph that was made for it."),
  createdAt: z.string(),
});

const viewGoal = ({ id, text, topic, status, starts, graph_id: graphId, created_at }: Goal) => ({
  starts: starts === 1,
  id,
  text,
  topic,
  status,
  graphId,
  createdAt: iso(created_at),
});

export const goalGet = teamOperation({
  name: "goal_get",
  description: "Show a goal, and the graph that was made for it.",
  allow: everyone,
  effect: "reads",
  input: z.object({ goal_id: field.reference }),
  output: goalView,
  run: async (context, { goal_id }) => viewGoal(await goalById(context, goal_id)),
});

export const goalList = teamOperation({
  name: "goal_list",
  description: "List the team's goals, newest first.",
  allow: everyone,
  effect: "reads",
  input: z.object({ status: z.enum(goalStatuses).optional(), ...pageInput }),
  output: pageOf(goalView),
  async run(context, { status, ...page }) {
    const goals = status ? goalsOf(context).where("status", "=", status) : goalsOf(context);
    return mapPage(await readPage(goals, "id", page, "desc"), viewGoal);
  },
});
