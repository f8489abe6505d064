import type { OperationName, OutputOf } from "../../../src/domain/all-operations.ts";

export type ItemOf<Name extends OperationName> = Extract<OutputOf<Name>, { items: unknown[] }>["items"][number];

export type Team = OutputOf<"team_get">;
export type Member = Team["members"][number];
export type Budget = Team["budget"];
export type Status = OutputOf<"team_status">;
export type Activity = Status["members"][number];
export type Contract = Status["contracts"][number];
export type Message = ItemOf<"team_feed">;
export type Approval = OutputOf<"approval_get">;
export type Task = OutputOf<"task_get">;
export type Graph = OutputOf<"graph_get">;
export type Memory = OutputOf<"memory_get">;
export type Decision = ItemOf<"decision_list">;
export type Entry = ItemOf<"decision_inbox_list">;
export type CastProposal = OutputOf<"cast_get">;
