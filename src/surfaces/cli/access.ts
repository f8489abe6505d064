import type { Command } from "commander";
import { type Environment, ownerToken } from "../../core/home.ts";
import { parseJson } from "../../core/text.ts";
import type { Connection } from "../client/connection.ts";
import { subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { advise, report, table } from "./terminal.ts";

export function accessCommands(program: Command, connection: Connection, env: Environment): void {
  const token = program.command("token").description("let viewers and external members in");

  subcommand(token, "create", "mint a viewer's token, or with --member a member's")
    .option("--team <team>", "the only team that it reaches")
    .option("--member <name>", "the member that it speaks as")
    .option("--label <text>", "a reminder of who has it")
    .action(async (options) => {
      const { team: project_id, member: member_name, label } = options;
      const minted = await connection.call("token_create", {
        role: member_name ? "member" : "viewer",
        project_id,
        member_name,
        label,
      });
      report(options, minted, () => minted.token);
      advise(`It is not shown again. Revoke it with: troupe token revoke ${minted.id}`);
    });

  subcommand(token, "owner", "print your own token, for a script").action((options) =>
    report(options, { token: ownerToken(env) }, (own) => own.token),
  );

  subcommand(token, "list", "list the minted tokens").action(async (options) => {
    report(options, await everyPage((page) => connection.call("token_list", page)), ({ items }) =>
      table(
        ["TOKEN", "ROLE", "MEMBER", "CREATED", "LABEL"],
        items.map((item) => [item.id, item.role, item.member, item.createdAt.slice(0, 10), item.label]),
      ),
    );
  });

  subcommand(token, "revoke <id>", "revoke a token").action(async (id, options) => {
    report(options, await connection.call("token_revoke", { id }), () => `Revoked ${id}.`);
  });

  subcommand(
    program,
    "call <operation> [json]",
    "call any operation with JSON arguments; - reads standard input",
  ).action(async (name, json = "{}") => {
    console.log(
      JSON.stringify(await connection.send(name, parseJson(await wordsOrInput([json]), "The argument")), null, 2),
    );
  });
}
