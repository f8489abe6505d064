import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import { clipMiddle, listOf, quote, typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { groupWithDefault } from "./help.ts";
import { JSON_FLAG, repeated, subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { clockTime, indent, oneLine, paint, report } from "./terminal.ts";

type Approval = OutputOf<"approval_get">;

function outcomeInWords({ status, grant, patterns, comment }: Approval): string {
  const covered = patterns.length > 0 ? ` for ${listOf(patterns.map(quote))}` : "";
  return `${status}${grant === "always" ? `, always${covered}` : ""}${comment ? `: ${oneLine(comment)}` : ""}`;
}

/** The commands for the actions that the host offers. */
function nextStep(approval: Approval): string {
  const { id, team, member, status, graphId, suggestedPatterns } = approval;
  if (status !== "pending") return outcomeInWords(approval);
  const offersLanding = approval.kind === "review" && approval.actions.some(({ name }) => name === "approve");
  if (offersLanding) return `troupe graph diff|land|request-changes ${typed(team)} ${graphId}`;
  const offers = (name: Approval["actions"][number]["name"]) => approval.actions.some((action) => action.name === name);
  if (!offers("approve"))
    return `${graphId ? `troupe graph show ${typed(team)} ${graphId}, or to` : "To"} dismiss this: troupe approvals reject ${id}`;
  return [
    `${offers("answer") ? `troupe question answer ${id} TEXT, or ` : ""}troupe approvals approve|reject ${id}`,
    offers("prefix") &&
      `Add --always to allow this command from now on, or --prefix for ${listOf(suggestedPatterns.map(quote))}`,
    offers("reset") && `If its conversation is at fault: troupe team reset ${typed(team)} ${typed(member ?? "")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function approvalBlock(approval: Approval): string {
  const { id, createdAt, team, kind, summary, warning, taskId } = approval;
  // A task's item quotes a command's output, which `troupe graph log` has whole.
  const body = taskId && approval.body ? clipMiddle(approval.body, 1500) : approval.body;
  // A summary is cut short and flattened, and the operator must see exactly what is being approved.
  const isInSummary = body !== null && oneLine(summary).endsWith(body);
  return [
    `${paint("dim", clockTime(createdAt))} ${paint("yellow", `${kind} ${id}`)} in ${team}`,
    indent(oneLine(summary)),
    body !== null && !isInSummary && indent(body.replace(/\n$/, "").replace(/^/gm, "| ")),
    warning && paint("red", indent(warning)),
    paint("dim", indent(nextStep(approval))),
  ]
    .filter(Boolean)
    .join("\n");
}

export function approvalCommands(program: Command, connection: Connection): void {
  const approvals = groupWithDefault(program, "approvals").description("see and decide what is parked for you");
  const outcome = ({ id, status, patterns }: Approval) =>
    `${id} is ${status}${patterns.length > 0 ? `, and from now on so is ${listOf(patterns.map(quote))}` : ""}.`;

  approvals
    .command("list", { isDefault: true })
    .description("list what is waiting")
    .option("--team <team>", "only this team")
    .option("--status <status>", "pending (default), approved, rejected, answered, withdrawn or all")
    .option(...JSON_FLAG)
    .action(async (options) => {
      const filter = { project_id: options.team, status: options.status };
      const list = await everyPage((page) => connection.call("approval_list", { ...filter, ...page }));
      report(options, list, ({ items }) => items.map(approvalBlock).join("\n\n") || "Nothing is waiting for you.");
    });

  subcommand(approvals, "approve <id> [comment...]", "run the action, release the message, or let the work go on")
    .option("--always", "let this member run exactly this command from now on")
    .option("--prefix", "and every command that starts as it does; the item shows the prefix")
    .option("--pattern <command>", 'and every command that matches this, such as "npm test *"; repeat it', repeated)
    .action(async (id, words, options) => {
      const offered = options.prefix ? (await connection.call("approval_get", { id })).suggestedPatterns : undefined;
      if (offered?.length === 0)
        throw new Refusal("invalid", `${id} offers no prefix. Use --always, or give a --pattern.`);
      const decision = {
        id,
        verdict: "approve",
        comment: (await wordsOrInput(words)) || undefined,
        always: options.always,
      } as const;
      const patterns: string[] = [...(offered ?? []), ...(options.pattern ?? [])];
      report(
        options,
        await connection.call("approval_decide", { ...decision, patterns: patterns.length > 0 ? patterns : undefined }),
        outcome,
      );
    });

  subcommand(approvals, "reject <id> [comment...]", "refuse or dismiss an item").action(async (id, words, options) => {
    const comment = (await wordsOrInput(words)) || undefined;
    report(options, await connection.call("approval_decide", { id, verdict: "reject", comment }), outcome);
  });

  subcommand(approvals, "revoke <id>", "take back an --always, or an unused approval").action(async (id, options) => {
    report(options, await connection.call("approval_revoke", { id }), () => `${id} grants nothing now.`);
  });

  const question = program.command("question").description("answer what a team has asked you");
  subcommand(question, "answer <id> <text...>", "post your decision to the thread").action(
    async (id, words, options) => {
      report(options, await connection.call("question_answer", { id, text: await wordsOrInput(words) }), outcome);
    },
  );
}
