import type { Command, OptionValues } from "commander";
import { listOf } from "../../core/text.ts";
import type { OutputOf } from "../../domain/all-operations.ts";
import type { Connection } from "../client/connection.ts";
import { readTextFile, subcommand, wordsOrInput } from "./input.ts";
import { everyPage } from "./pages.ts";
import { advise, report, table } from "./terminal.ts";

const peerTable = (peers: OutputOf<"peer_add">[]) =>
  table(
    ["PEER", "STATUS", "URL", "IS LENT", "SPEAKS AS"],
    peers.map(({ name, status, problem, url, lends, members }) => [
      name,
      problem ? `${status}: ${problem}` : status,
      url,
      lends,
      listOf(members),
    ]),
  );

const ALLOW_HTTP = ["--allow-http", "allow plain HTTP beyond this machine"] as const;

const withTerms = (command: Command) =>
  command
    .option("--lend <team/member>", "the member here that answers its mail")
    .option("--url <url>", "where it reaches this host")
    .option(...ALLOW_HTTP);

const termsIn = ({ lend, url, allowHttp: allow_http }: OptionValues) => ({ lend, url, allow_http });

export function peerCommands(program: Command, connection: Connection): void {
  const peer = program.command("peer").description("pair with other hosts and A2A agents");

  withTerms(subcommand(peer, "invite <name>", "invite a host, to be known here by this name")).action(
    async (name, options) => {
      report(
        options,
        await connection.call("peer_invite", { name, ...termsIn(options) }),
        ({ invitation }) => invitation,
      );
      advise("Within an hour, on the other host: troupe peer join NAME 'INVITATION'");
    },
  );

  withTerms(
    subcommand(peer, "join <name> <invitation>", "accept an invitation; - reads it from standard input"),
  ).action(async (name, given, options) => {
    report(
      options,
      await connection.call("peer_join", { name, invitation: await wordsOrInput([given]), ...termsIn(options) }),
      (paired) => peerTable([paired]),
    );
  });

  subcommand(peer, "add <name> <url>", "name any other A2A agent")
    .option("--token-file <file>", "a bearer token for it")
    .option(...ALLOW_HTTP)
    .action(async (name, url, options) => {
      const token = options.tokenFile && (await readTextFile(options.tokenFile));
      report(options, await connection.call("peer_add", { name, url, token, allow_http: options.allowHttp }), (added) =>
        peerTable([added]),
      );
    });

  subcommand(peer, "lend <name> [team/member]", "choose the member that answers its mail, or none").action(
    async (name, lend, options) => {
      report(options, await connection.call("peer_lend", { name, lend }), (changed) => peerTable([changed]));
    },
  );

  subcommand(peer, "list", "list the peers").action(async (options) => {
    report(options, await everyPage((page) => connection.call("peer_list", page)), ({ items }) =>
      items.length > 0 ? peerTable(items) : "No peers. Start with: troupe peer invite",
    );
  });

  subcommand(peer, "revoke <name>", "forget a peer and its token").action(async (name, options) => {
    report(options, await connection.call("peer_revoke", { name }), () => `Revoked ${name}.`);
  });
}
