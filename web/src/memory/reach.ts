import type { Memory, Team } from "../api/types.ts";

/** Whether a memory reaches a prompt, in words that say how to change that. */
export function reachInWords(
  { reach, agentName, type, importance, trustState, archivedAt }: Memory,
  { contextRelated }: Team,
): string {
  if (reach === "team") return "Given to every member";
  if (reach === "agent") return `Given to ${agentName}`;
  if (archivedAt) return "In no prompt";

  if (contextRelated)
    return trustState === "approved"
      ? "Given to any member whose work it matches"
      : "In no prompt until it is approved";
  if (type === "update") return "In no prompt: an update is found only by searching";
  if (trustState === "legacy" && (type === "core_context" || importance === "high"))
    return "In no prompt until it is approved";
  return `In no prompt: at ${importance} importance it is found only by searching`;
}
