import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { Refusal } from "../../core/errors.ts";
import type { Environment } from "../../core/home.ts";
import { shellWord } from "../../core/shell-words.ts";
import { readTextFile } from "./input.ts";

export const isInteractive = () => Boolean(process.stdin.isTTY && process.stdout.isTTY);

/** Asks on the terminal. Enter alone takes `suggestion`, which can be edited. */
export async function ask(question: string, suggestion = ""): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    const answer = terminal.question(`${question} `);
    terminal.write(suggestion);
    const left = once(terminal, "close").then(() => Promise.reject(new Refusal("invalid", "\nNothing was changed.")));
    left.catch(() => {});
    return (await Promise.race([answer, left])).trim();
  } finally {
    terminal.close();
  }
}

export async function confirm(question: string, { byDefault = false } = {}): Promise<boolean> {
  const answer = await ask(`${question} ${byDefault ? "[Y/n]" : "[y/N]"}`);
  return answer ? /^y(es)?$/i.test(answer) : byDefault;
}

/** Opens the user's editor on a text, as git does for a commit's message. */
export async function editText(text: string, env: Environment): Promise<string> {
  const { execa } = await import("execa");
  const folder = await mkdtemp(join(tmpdir(), "troupe-"));
  try {
    const file = join(folder, "COMMIT_EDITMSG");
    await writeFile(file, `${text}\n`);
    const editor = env.GIT_EDITOR || env.VISUAL || env.EDITOR || "vi";
    const { failed } = await execa(`${editor} ${shellWord(file)}`, { shell: true, stdio: "inherit", reject: false });
    if (failed) throw new Refusal("invalid", `The editor (${editor}) failed, so nothing was changed.`);
    return await readTextFile(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
