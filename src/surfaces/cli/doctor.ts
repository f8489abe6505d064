import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { plural } from "../../core/text.ts";
import type { Finding } from "../../runtime/telemetry/machine-checks.ts";
import type { Connection } from "../client/connection.ts";
import { subcommand } from "./input.ts";
import { outputInWords } from "./output.ts";
import { oneLine, paint, report, withProgress } from "./terminal.ts";

const colours = { ok: "green", note: "dim", problem: "red" } as const;

export function findingInWords({
  check,
  status,
  detail,
  cure,
  output,
  outputId,
}: Finding & { outputId?: string | undefined }): string {
  const line = `${paint(colours[status], status.padEnd(8))} ${check.padEnd(12)} ${oneLine(detail)}`;
  const advice = cure && paint("dim", `${"".padEnd(21)} → ${oneLine(cure)}`);
  return [line, output && outputInWords(output, outputId, outputId ? 2400 : 6000), advice].filter(Boolean).join("\n");
}

export function doctorCommand(program: Command, connection: Connection, env: Environment): void {
  subcommand(
    program,
    "doctor [team]",
    "check what Troupe needs of this machine, and try a team's setup and check",
  ).action(async (project_id, options) => {
    const checks = await withProgress(
      "Checking",
      import("../../runtime/telemetry/machine-checks.ts").then(({ runMachineChecks }) => runMachineChecks(env)),
    );
    if (project_id) checks.push(...(await connection.call("team_doctor", { project_id })).checks);
    const problems = checks.filter(({ status }) => status === "problem").length;
    report(options, { ok: problems === 0, checks }, () => checks.map(findingInWords).join("\n"));
    if (problems > 0) throw new Refusal("invalid", `\n${plural(problems, "problem")}.`);
  });
}
