import type { OperationName } from "../../domain/all-operations.ts";

interface Alias {
  method: "get" | "post";
  path: string;
  operation: OperationName;
  /** A second operation, whose result becomes a field of the first's. */
  adds?: { as: string; operation: OperationName };
}

const base = "/api/operator/teams";

export const aliases: Alias[] = [
  { method: "get", path: base, operation: "team_list" },
  { method: "get", path: `${base}/detail`, operation: "team_status", adds: { as: "team", operation: "team_get" } },
  { method: "post", path: `${base}/post`, operation: "team_post" },
  { method: "post", path: `${base}/create`, operation: "team_create" },
  { method: "post", path: `${base}/add-member`, operation: "team_member_add" },
  { method: "post", path: `${base}/archive`, operation: "team_archive" },
  { method: "post", path: `${base}/remove-member`, operation: "team_member_retire" },
];

const renamed: Record<string, string> = { team_id: "project_id", member: "member_name" };

export function aliasInput(given: unknown): unknown {
  if (typeof given !== "object" || given === null || Array.isArray(given)) return given;
  return Object.fromEntries(
    Object.entries(given).map(([key, value]) => [Object.hasOwn(renamed, key) ? renamed[key] : key, value]),
  );
}

export function queryInput({ limit, archived, ...rest }: Record<string, string>): object {
  return { ...rest, ...(limit && { limit: Number(limit) }), ...(archived && { archived: archived === "true" }) };
}
