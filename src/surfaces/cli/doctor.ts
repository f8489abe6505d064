import type { Command } from "commander";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { plural } from "../../core/text.ts";
import type { Finding } from "../../runtime/checkup.ts";
import { subcommand } from "./input.ts";
import { oneLine, paint, report, withProgress } from "./terminal.ts";

const colours = { ok: "green", note: "dim", problem: "red" } as const;

function findingInWords({ check, status, detail, cure }: Finding): string {
  const line = `${paint(colours[status], status.padEnd(8))} ${check.padEnd(12)} ${oneLine(detail)}`;
  return cure ? `${line}\n${paint("dim", `${"".padEnd(21)} → ${oneLine(cure)}`)}` : line;
}

export function doctorCommand(program: Command, env: Environment): void {
  subcommand(program, "doctor", "check what Troupe needs of this machine, and say how to mend it").action(
    async (options) => {
      const checks = await withProgress(
        "Checking",
        import("../../runtime/checkup.ts").then(({ checkUp }) => checkUp(env)),
      );
      const problems = checks.filter(({ status }) => status === "problem").length;
      report(options, { ok: problems === 0, checks }, () => checks.map(findingInWords).join("\n"));
      if (problems > 0) throw new Refusal("invalid", `\n${plural(problems, "problem")}.`);
    },
  );
}
