import type { Command } from "commander";
import type { Environment } from "../../core/home.ts";
import type { Connection } from "../client/connection.ts";
import { publishCommand } from "./forge.ts";
import { graphCommands } from "./graphs.ts";
import { reviewCommands } from "./review.ts";

export function graphGroup(program: Command, connection: Connection, env: Environment): void {
  const graph = program.command("graph").description("follow, review and land the work on a goal");
  graphCommands(graph, connection);
  reviewCommands(graph, connection, env);
  publishCommand(graph, connection, env);
}
