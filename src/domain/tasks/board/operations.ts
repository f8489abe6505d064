import type { ExpressionBuilder } from "kysely";
import { z } from "zod";
import type { Actor } from "../../../core/actor.ts";
import { isCoordinating, nameOf, OPERATOR } from "../../../core/actor.ts";
import { Refusal } from "../../../core/errors.ts";
import * as field from "../../../core/fields.ts";
import { nameKey } from "../../../core/text.ts";
import type { TaskAction } from "../../../core/vocabulary.ts";
import { taskActions, taskStatuses } from "../../../core/vocabulary.ts";
import { pack, packChange } from "../../../store/columns.ts";
import type { Tables } from "../../../store/tables.ts";
import { mentions } from "../../../store/text-match.ts";
import type { TeamContext } from "../../kernel/context.ts";
import { everyone, ownerAndMembers, teamOperation } from "../../kernel/operation.ts";
import { pageInput, pageOf, readPage } from "../../kernel/page.ts";
import { authorOf } from "../../knowledge/authorship.ts";
import { screenOrRefuse } from "../../knowledge/held-records.ts";
import { topicFor } from "../../messaging/topics.ts";
import { activeMember, anyMember } from "../../teams/members.ts";
import { offerDraft } from "../graphs/drafts.ts";
import { asNode, graphNamed, updateGraph } from "../graphs/graphs.ts";
import { reassignNode } from "../graphs/ready-queues.ts";
import { taskView, viewTask, viewTasks } from "../task-view.ts";
import { taskById, taskRefusal, tasksOf, updateTask } from "../tasks.ts";
import type { TaskActor } from "./action-rules.ts";
import { outcomeOf, whyActionRefused } from "./action-rules.ts";
import { changeTask, createTask, duplicateWarnings } from "./board.ts";
import { writeScopes } from "./write-scopes.ts";

const moverOf = (actor: Actor): TaskActor => ({
  name: nameOf(actor),
  isLead: actor.role === "owner" || isCoordinating(actor),
});

const ownerNamed = async (context: TeamContext, name: string | null | undefined) =>
  !name ? null : nameKey(name) === OPERATOR ? OPERATOR : (await activeMember(context, name)).name;

const ONLY_LEADS_ASSIGN = "Only the Coordinator or the operator assigns others.";

const fields = {
  description: z.string().optional(),
  blocked_by: field.list.optional(),
  write_scopes: writeScopes.optional(),
  owner: field.optionalLine,
};

export const taskCreate = teamOperation({
  name: "task_create",
  description: "Put a task on the board. write_scopes are the paths that it will change.",
  allow: ownerAndMembers,
  reach: "turn",
  unlisted: ["topic"],
  input: z.object({ subject: field.line, ...fields, topic: field.optionalLine }),
  output: taskView,
  async run(context, { subject, description = "", blocked_by = [], write_scopes = [], ...input }) {
    const { actor } = context;
    const { name: creator, isLead } = moverOf(actor);
    const owner = await ownerNamed(context, input.owner);
    if (owner && owner !== creator && !isLead) throw taskRefusal("not-permitted", ONLY_LEADS_ASSIGN);
    screenOrRefuse(context, authorOf(actor), "The task", [subject, description, input.topic, ...write_scopes]);
    const topic = await topicFor(context, actor, input.topic);
    const draft = { subject, description, owner, creator, topic, write_scopes: pack(write_scopes) };
    const task = await createTask(context, draft, blocked_by);
    const view = await viewTask(context, task);
    return { ...view, warnings: [...view.warnings, ...(await duplicateWarnings(context, task))] };
  },
});

/** The arguments that each action reads. Any other would be lost, so it is refused. */
const argumentsOf: Partial<Record<TaskAction, string[]>> = {
  edit: ["subject", "description", "write_scopes", "blocked_by"],
  set_dependencies: ["blocked_by"],
  reassign: ["owner"],
  reopen: ["owner"],
};

function checkArguments(action: TaskAction, input: Record<string, unknown>): void {
  const given = Object.values(argumentsOf)
    .flat()
    .filter((name) => input[name] !== undefined);
  const stray = given.find((name) => !argumentsOf[action]?.includes(name) && String(input[name]) !== "");
  if (stray) throw new Refusal("invalid", `${stray}: is not an argument of ${action}.`);
  const needed = action === "reassign" || action === "reopen" ? undefined : argumentsOf[action];
  if (needed && !needed.some((name) => given.includes(name)))
    throw new Refusal("invalid", `${action} needs ${needed.join(" or ")}.`);
}

export const taskUpdate = teamOperation({
  name: "task_update",
  description: "Change a board task. Claim it before you work on it.",
  allow: ownerAndMembers,
  reach: "turn",
  input: z.object({
    task_id: field.reference,
    expected_revision: z.number().int(),
    action: z.enum(taskActions),
    subject: field.optionalLine,
    ...fields,
  }),
  output: taskView,
  async run(context, input) {
    const { action, subject, description, write_scopes } = input;
    checkArguments(action, input);
    const task = await taskById(context, input.task_id);
    if (task.revision !== input.expected_revision) {
      const message = `${task.id} has changed, and is at revision ${task.revision}. Look at it again.`;
      throw new Refusal("team-task-conflict", message, { current: await viewTask(context, task) });
    }
    const mover = moverOf(context.actor);
    // Models send an empty list for an argument that they mean to leave out.
    const isGiven = input.blocked_by && (input.blocked_by.length > 0 || !context.actor.viaModel);
    const blockers = action === "set_dependencies" || (action === "edit" && isGiven) ? input.blocked_by : undefined;
    const [reason, words] =
      whyActionRefused(action, task, mover) ?? (blockers && whyActionRefused("set_dependencies", task, mover)) ?? [];
    if (reason) throw taskRefusal(reason, `${task.id} ${words}`);
    screenOrRefuse(context, authorOf(context.actor), "The task", [subject, description, ...(write_scopes ?? [])]);

    const owner = action === "claim" ? mover.name : await ownerNamed(context, input.owner);
    if (owner && owner !== mover.name && !mover.isLead) throw taskRefusal("not-permitted", ONLY_LEADS_ASSIGN);
    if (task.graph_id) {
      const amended =
        action === "edit"
          ? await updateTask(context, task.id, { subject, description })
          : await reassignNode(context, asNode(task), owner);
      const graph = await graphNamed(context, task.graph_id);
      if (graph.status === "draft") await offerDraft(context, await updateGraph(context, graph.id, {}));
      return viewTask(context, amended);
    }
    const change =
      action === "edit" ? { subject, description, write_scopes: packChange(write_scopes) } : outcomeOf(action, owner);
    return viewTask(context, await changeTask(context, task, change, mover.name, blockers));
  },
});

/** The same rule as a task view's `ready`. */
const isReady = ({ eb, and, or, exists, selectFrom }: ExpressionBuilder<Tables, "tasks">) =>
  and([
    eb("status", "=", "pending"),
    eb("waiting", "=", 0),
    or([
      eb("graph_id", "is", null),
      exists(
        selectFrom("graphs")
          .select("graphs.id")
          .whereRef("graphs.id", "=", "tasks.graph_id")
          .where("graphs.status", "=", "running"),
      ),
    ]),
  ]);

export const taskList = teamOperation({
  name: "task_list",
  description: "List tasks, oldest first.",
  allow: everyone,
  reach: "turn",
  effect: "reads",
  unlisted: ["latest", "limit", "query", "in_graph"],
  input: z.object({
    status: z.enum(taskStatuses).exclude(["deleted"]).optional(),
    owner: field.optionalLine,
    ready: z.boolean().optional(),
    in_graph: z.boolean().optional(),
    query: field.optionalLine.describe("Words in the subject or description."),
    latest: z.boolean().optional().describe("Newest first."),
    ...pageInput,
  }),
  output: pageOf(taskView),
  async run(context, input) {
    const { status, owner, ready, in_graph } = input;
    let query = tasksOf(context)
      .selectAll()
      .where("status", status ? "=" : "!=", status ?? "deleted");
    if (owner)
      query = query.where(
        "owner",
        "=",
        nameKey(owner) === OPERATOR ? OPERATOR : (await anyMember(context, owner)).name,
      );
    if (ready !== undefined) query = query.where((eb) => (ready ? isReady(eb) : eb.not(isReady(eb))));
    if (in_graph !== undefined) query = query.where("graph_id", in_graph ? "is not" : "is", null);
    if (input.query) query = query.where(mentions(["subject", "description"], input.query));
    const page = await readPage(query, "id", input, input.latest ? "desc" : "asc");
    return { ...page, items: await viewTasks(context, page.items) };
  },
});

export const taskGet = teamOperation({
  name: "task_get",
  description: "Read a task.",
  allow: everyone,
  reach: "turn",
  effect: "reads",
  input: z.object({ task_id: field.reference }),
  output: taskView,
  run: async (context, { task_id }) => viewTask(context, await taskById(context, task_id)),
});
