import { execa } from "execa";
import { scrubbed } from "../../core/environment.ts";
import type { Environment } from "../../core/home.ts";
import { clip } from "../../core/text.ts";
import { systemProgram } from "../processes/programs.ts";
import type { Argv } from "../processes/tether.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import type { Confinement } from "./confinement.ts";

/**
 * Abstract Unix sockets, such as the X server's, belong to the network and not to the file system. So a process that shares
 * the machine's network is first put in a Landlock domain that cannot connect to any made outside it. Node cannot make the
 * two system calls, and Perl comes with every system that has git. Before Linux 6.12 they fail, and change nothing.
 */
const CLOSE_ABSTRACT_SOCKETS = `my $rules = pack("QQQ", 0, 0, 1); syscall(446, syscall(444, $rules, 24, 0), 0); exec { $ARGV[0] } @ARGV`;

interface Options {
  /** Ends everything inside as soon as the program, or whatever started the sandbox, has ended. */
  isStrict?: boolean;
}

async function wrap(argv: Argv, confinement: Confinement, env: Environment, { isStrict }: Options): Promise<Argv> {
  if (process.platform === "darwin") return (await import("./seatbelt.ts")).seatbeltCommand(argv, confinement);
  const perl = confinement.network === "all" && systemProgram("perl", env);
  return [
    systemProgram("bwrap", env) ?? "bwrap",
    ...bubblewrapArguments({ ...confinement, mentions: [...confinement.mentions, ...argv] }, env),
    ...(isStrict ? ["--die-with-parent"] : []),
    "--",
    ...(perl ? [perl, "-e", CLOSE_ABSTRACT_SOCKETS, "--"] : []),
    ...argv,
  ];
}

/** Being installed is not enough: containers and some distributions forbid the namespaces that it needs. */
async function probe(env: Environment): Promise<string | undefined> {
  if (process.platform !== "linux" && process.platform !== "darwin") return "this system has none";
  if (process.platform === "linux" && !systemProgram("bwrap", env)) return "bubblewrap is not installed";
  const nothing: Confinement = { cwd: "/", writable: [], readOnly: [], hidden: [], mentions: [], network: "loopback" };
  const [file, ...args] = await wrap(["/bin/sh", "-c", ":"], nothing, env, {});
  const { failed, stderr } = await execa(file, args, { env: scrubbed(env), extendEnv: false, reject: false, cwd: "/" });
  return failed ? `it cannot start here (${clip(stderr.trim(), 200)})` : undefined;
}

/** By PATH. A sandbox that has worked once is never given up, so that a passing fault cannot let a command run free. */
const working = new Set<string | undefined>();

/** Why there is no sandbox, or undefined if there is one. */
export async function whyNoSandbox(env: Environment): Promise<string | undefined> {
  const reason = working.has(env.PATH) ? undefined : await probe(env);
  if (!reason) working.add(env.PATH);
  return reason;
}

export const hasSandbox = async (env: Environment) => (await whyNoSandbox(env)) === undefined;

/** The program wrapped in the sandbox, or as it is where there is none. */
export const sandboxed = async (argv: Argv, confinement: Confinement, env: Environment, options: Options = {}) =>
  (await hasSandbox(env)) ? wrap(argv, confinement, env, options) : argv;
