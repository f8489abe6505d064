import { typed } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import { table } from "./terminal.ts";

/** What to tell somebody whose team has nothing to run on yet. `command` is what the flags go after. */
export function choicesInWords(choices: OutputOf<"host_get">["choices"], command: string): string {
  if (choices.length === 0)
    return "No model is set, and no key, Ollama or coding CLI was found. See: troupe doctor. To look around without one: troupe demo";
  const rows = choices.map(({ backend, model, because }) => [
    `${command} ${model ? `--model ${model}` : `--backend ${backend}`}`,
    because,
  ]);
  return `No model is set. Nothing is spent until you choose one and give the team work.\n${table(["TO CHOOSE", "FOUND"], rows)}`;
}

export const autoInWords = (team: string) =>
  `Its members will ask before they write or run anything. To let them work unattended, inside the sandbox (recommended):\n  troupe team set ${typed(team)} --permission auto --network packages`;
