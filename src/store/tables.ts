import type { Kysely, Selectable } from "kysely";
import type { Json } from "./columns.ts";
import type { ApprovalTables } from "./tables/approvals.ts";
import type { CastingTables } from "./tables/casting.ts";
import type { ForgeTables } from "./tables/forges.ts";
import type { HostTables } from "./tables/hosts.ts";
import type { KnowledgeTables } from "./tables/knowledge.ts";
import type { MessageTables } from "./tables/messages.ts";
import type { RemoteTables } from "./tables/remote.ts";
import type { TaskTables } from "./tables/tasks.ts";
import type { TeamTables } from "./tables/teams.ts";
import type { TurnTables } from "./tables/turns.ts";

// Times are milliseconds since 1970. A member's name is permanent, so rows refer to members by name.
// A `key` is a name folded for matching.

interface Events {
  id: number;
  team_id: string | null;
  type: string;
  data: Json<Record<string, unknown>>;
  at: number;
}

export interface Tables
  extends TeamTables,
    MessageTables,
    ApprovalTables,
    TurnTables,
    KnowledgeTables,
    CastingTables,
    TaskTables,
    RemoteTables,
    ForgeTables,
    HostTables {
  format: { version: number };
  events: Events;
}

export type Database = Kysely<Tables>;
export type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;

export type TurnRow = Row<"turns">;
