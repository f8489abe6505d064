// Signing needs the user's keys, which the sandbox hides. So git only reads and writes the commit, inside the sandbox, and the
// host runs the signing program itself, once it knows that no member can have chosen that program or its key.

import { writeFile } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import { MINUTE } from "../../core/clock.ts";
import { pick, scrubbed } from "../../core/environment.ts";
import { Refusal } from "../../core/errors.ts";
import { isWithin, realPath } from "../../core/paths.ts";
import { clip, quote } from "../../core/text.ts";
import { runInGroup } from "../processes/group.ts";
import { systemPath, systemProgram } from "../processes/programs.ts";
import { withScratch } from "../processes/scratch.ts";
import { userHome } from "../sandbox/protected-paths.ts";
import { asText } from "./changes.ts";
import type { Repository } from "./repository.ts";

/** What an agent or a passphrase prompt needs. */
const FOR_SIGNING =
  /^(SSH_AUTH_SOCK|GNUPGHOME|GPG_TTY|DISPLAY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/;

const PROGRAMS: Record<string, string> = { openpgp: "gpg", x509: "gpgsm", ssh: "ssh-keygen" };

const cannot = (why: string) => new Refusal("conflict", why);

export const wantsSignature = async ({ git }: Repository) =>
  (await git.ask(["config", "--type=bool", "commit.gpgsign"])) === "true";

function isMembersToWrite({ folders, machine }: Repository, path: string): boolean {
  const real = realPath(path);
  return (
    (isWithin(folders.root, real) && !isWithin(folders.commonDir, real)) ||
    isWithin(realPath(machine.settings.worktrees), real)
  );
}

async function setting(repository: Repository, name: string): Promise<string | undefined> {
  const [origin = "", value] =
    (await repository.git.ask(["config", "--show-origin", "-z", "--get", name]))?.split("\0") ?? [];
  const file = origin.replace(/^file:/, "");
  if (value !== undefined && isMembersToWrite(repository, file))
    throw cannot(`${name} is set in ${file}, which members can write`);
  return value;
}

async function signingProgram(repository: Repository, format: string): Promise<string> {
  const name =
    (await setting(repository, `gpg.${format}.program`)) ??
    (format === "openpgp" ? await setting(repository, "gpg.program") : undefined) ??
    PROGRAMS[format];
  if (!name) throw cannot(`gpg.format is ${quote(format)}, which is unknown`);
  const path =
    isAbsolute(name) || basename(name) === name ? systemProgram(name, repository.machine.settings.env) : undefined;
  if (!path) throw cannot(`${name} is not on the host's PATH`);
  if (isMembersToWrite(repository, path)) throw cannot(`${path} is in a folder that members can write`);
  return path;
}

/** The key is a file, or with an agent the public key itself. */
async function sshArguments({ machine }: Repository, key: string | undefined, scratch: string): Promise<string[]> {
  if (!key) throw cannot("user.signingkey is not set");
  const isLiteral = /^(key::|ssh-)/.test(key);
  const file = isLiteral ? join(scratch, "key.pub") : key.replace(/^~(?=\/)/, () => userHome(machine.settings.env));
  if (isLiteral) await writeFile(file, key.replace(/^key::/, ""));
  return ["-Y", "sign", "-n", "git", "-f", file, ...(isLiteral ? ["-U"] : [])];
}

async function signatureOf(repository: Repository, payload: string): Promise<string> {
  const { settings, signal } = repository.machine;
  const format = (await setting(repository, "gpg.format")) ?? "openpgp";
  const [program, key] = [await signingProgram(repository, format), await setting(repository, "user.signingkey")];
  const committer = /^committer (.*>)/m.exec(asText(payload))?.[1] ?? "";
  return withScratch(async (cwd) => {
    const args =
      format === "ssh" ? await sshArguments(repository, key, cwd) : ["--status-fd=2", "-bsau", key ?? committer];
    const deadline = AbortSignal.timeout(MINUTE);
    const { failed, stdout, stderr } = await runInGroup([program, ...args], {
      cwd,
      env: { ...scrubbed(settings.env), ...pick(settings.env, FOR_SIGNING), PATH: systemPath(settings.env) },
      input: Buffer.from(payload, "latin1"),
      limit: 1024 * 1024,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    signal?.throwIfAborted();
    if (!failed && stdout.includes("-----BEGIN")) return stdout.toString().replaceAll("\r", "").trimEnd();
    const said = stderr
      .toString()
      .replace(/^\[GNUPG:\].*\n/gm, "")
      .trim();
    throw cannot(
      deadline.aborted
        ? `${basename(program)} gave no answer in a minute`
        : `${basename(program)} said: ${clip(said, 500)}`,
    );
  });
}

/** The same commit with the user's signature. It refuses, with a cause that completes a sentence, if that cannot be had. */
export async function signCommit(repository: Repository, commit: string): Promise<string> {
  const bytes = { encoding: "latin1" } as const;
  const payload = `${await repository.git.run(["cat-file", "commit", commit], bytes)}\n`;
  const signature = (await signatureOf(repository, payload)).replaceAll("\n", "\n ");
  const header = commit.length > 40 ? "gpgsig-sha256" : "gpgsig";
  const input = payload.replace("\n\n", () => `\n${header} ${signature}\n\n`);
  return repository.writer.run(["hash-object", "-t", "commit", "-w", "--stdin"], { ...bytes, input });
}
