import { MINUTE } from "../../../core/clock.ts";
import { clip } from "../../../core/text.ts";
import { NOT_STARTED } from "../../../workspace/processes/tether.ts";
import { type EarlyEnd, failure } from "../../turns/early-end.ts";

export interface Cli {
  title: string;
  /** The setting that says where it is. */
  setting: string;
  login: string;
}

export const notInstalled = ({ title, setting }: Cli, bin: string) =>
  failure("setup", `${title} is not installed: ${bin} cannot be started. Install it, or set ${setting}.`);

export const tooOld = ({ title }: Cli, detail: string) => failure("setup", `${title} is too old. ${detail} Update it.`);

export const loggedOut = ({ title, login }: Cli, said: string) =>
  failure(
    "setup",
    `${title} is not logged in. ${login}, then resume the member. To use an API key, name it in TROUPE_CLI_ENV. It said: ${said}`,
  );

const LOGGED_OUT =
  /\b401\b|unauthori[sz]ed|not logged in|\/login|authentication|(invalid|incorrect) (x-)?api.key|missing environment variable/i;

/** With no word of when a quota comes back, it is tried this often. */
const QUOTA_POLL = 30 * MINUTE;

interface Symptoms {
  message: string;
  exitCode?: number;
  /** When the subscription's quota comes back, if the CLI has said that it is spent. */
  resetsAt?: number;
}

/** A CLI's failure as a plain cause, with the right kind of retry. */
export function diagnose(cli: Cli, bin: string, { message, exitCode, resetsAt }: Symptoms, now: number): EarlyEnd {
  const { title } = cli;
  const said =
    clip(
      message
        .replace(/\b(sk-|troupe_)[\w*-]+/g, "[key]")
        .replace(/\s+/g, " ")
        .trim(),
      400,
    ) || `nothing, and exited with ${exitCode}`;
  if (exitCode === NOT_STARTED) return notInstalled(cli, bin);
  if (/unknown option|unexpected argument|unrecognized subcommand/i.test(said)) return tooOld(cli, `It said: ${said}.`);
  if (/credit balance|insufficient_quota|spend ?limit|check your plan and billing/i.test(said)) {
    return failure("setup", `${title}'s account is out of credit. It said: ${said}`);
  }
  if (resetsAt !== undefined || /usage ?limit|hit your .{0,20}limit|quota/i.test(said)) {
    const notBefore = resetsAt !== undefined && resetsAt > now ? resetsAt : now + QUOTA_POLL;
    return failure("quota", `${title} is out of quota, and will go on by itself. It said: ${said}`, notBefore);
  }
  if (LOGGED_OUT.test(said)) return loggedOut(cli, said);
  if (/\b429\b|rate.?limit|too many requests/i.test(said))
    return failure("rate-limit", `${title} is rate-limited. It said: ${said}`);
  if (/model.?not.?found|model .{0,80}(does not|may not) exist/i.test(said))
    return failure("setup", `${title} cannot use that model. It said: ${said}`);
  return failure("transient", `${title} failed. It said: ${said}`);
}
