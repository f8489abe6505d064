import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { turnFolders } from "../../../core/home.ts";
import { digest } from "../../../core/id.ts";
import type { CodingAgentName } from "../../../core/vocabulary.ts";
import { park } from "../../../domain/approvals/inbox.ts";
import { workspaceOf } from "../../tools/workspace-paths.ts";
import type { Turn } from "../../turns/turn.ts";
import type { Assignment } from "./assignment.ts";
import type { CodingAgent, Job } from "./coding-agent.ts";
import { Minutes } from "./run-recorder.ts";
import { lendTools } from "./turn-tool-server.ts";

const agents: Record<CodingAgentName, () => Promise<CodingAgent>> = {
  "claude-code": async () => (await import("./claude-code.ts")).claudeCode,
  codex: async () => (await import("./codex.ts")).codex,
  acp: async () => (await import("./acp.ts")).acp,
};

/** Where a member with no workspace sits. The path is the same on every turn, since a conversation may be tied to it. */
async function emptyDesk({ actor }: Turn): Promise<string> {
  const desk = join(await realpath(tmpdir()), `troupe-desk-${digest(actor.teamId + actor.name).slice(0, 16)}`);
  await rm(desk, { recursive: true, force: true });
  await mkdir(desk, { mode: 0o700 });
  return desk;
}

/** An agent without the team's tools still ends its turns as if all were well. */
async function reportNoTools(turn: Turn): Promise<void> {
  const { name: member } = turn.actor;
  const text = `${member}'s agent never fetched the team's tools, so it cannot ask, send mail or hand in work. Check that it may use MCP servers in that folder.`;
  await turn.warn(text);
  await turn.change((scope) =>
    park(scope, { kind: "stalled", subject: `tools:${member}`, member, summary: text, detail: { about: "warning" } }),
  );
}

export async function runJob(name: CodingAgentName, assignment: Assignment): Promise<string> {
  const { turn, instructions, prompt, session } = assignment;
  const { home } = turn.runtime.settings;
  const workspace = workspaceOf(turn);
  await mkdir(turnFolders(home), { recursive: true, mode: 0o700 });
  const privateFolder = await mkdtemp(join(turnFolders(home), `${name}-`));
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "troupe-job-")));
  const root = workspace?.root ?? (await emptyDesk(turn));

  const stop = new AbortController();
  const signal = AbortSignal.any([turn.signal, stop.signal]);
  const minutes = new Minutes(assignment, (reason) => stop.abort(reason));
  let lent: ReturnType<typeof lendTools> | undefined;
  const job: Job = {
    ...assignment,
    place: { turn, root, home: await realpath(home) },
    canEdit: workspace !== undefined && turn.opening.member.permission !== "safe",
    privateFolder,
    scratch,
    signal,
    minutes,
    lend(hidden) {
      lent = lendTools(assignment, minutes, signal, hidden);
      return lent;
    },
    instructedPrompt() {
      if (session?.instructed === digest(instructions)) return prompt;
      return `${session ? "These instructions replace any earlier ones.\n\n" : ""}${instructions}\n\n---\n\n${prompt}`;
    },
  };

  try {
    const text = await (await agents[name]())(job);
    if (assignment.tools.length > 0 && !lent?.wasListed()) await reportNoTools(turn);
    minutes.instructed(digest(instructions));
    return text;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    stop.abort(new Error("the job has ended"));
    await lent?.takeBack();
    await minutes.close();
    for (const folder of [privateFolder, scratch, ...(workspace ? [] : [root])])
      await rm(folder, { recursive: true, force: true });
  }
}
