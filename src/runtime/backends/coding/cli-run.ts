import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { turnFolders } from "../../../core/home.ts";
import { digest } from "../../../core/id.ts";
import type { CodingAgentName } from "../../../core/vocabulary.ts";
import { addToInbox } from "../../../domain/approvals/inbox.ts";
import { workspaceOf } from "../../tools/workspace-paths.ts";
import type { Turn } from "../../turns/turn.ts";
import type { Assignment } from "./assignment.ts";
import type { CliRun, CodingAgent } from "./coding-agent.ts";
import { CliRunRecorder } from "./run-recorder.ts";
import { serveTurnTools } from "./turn-tool-server.ts";

const agents: Record<CodingAgentName, () => Promise<CodingAgent>> = {
  "claude-code": async () => (await import("./claude-code.ts")).claudeCode,
  codex: async () => (await import("./codex.ts")).codex,
  acp: async () => (await import("./acp.ts")).acp,
};

/** Where a member with no workspace sits. The path is the same on every turn, since a conversation may be tied to it. */
async function emptyFolder({ actor }: Turn): Promise<string> {
  const attemptContext = join(
    await realpath(tmpdir()),
    `troupe-desk-${digest(actor.teamId + actor.name).slice(0, 16)}`,
  );
  await rm(attemptContext, { recursive: true, force: true });
  await mkdir(attemptContext, { mode: 0o700 });
  return attemptContext;
}

/** An agent without the team's tools still ends its turns as if all were well. */
async function reportNoTools(turn: Turn): Promise<void> {
  const { name: member } = turn.actor;
  const text = `${member}'s agent never fetched the team's tools, so it cannot ask, send mail or hand in work. Check that it may use MCP servers in that folder.`;
  await turn.warn(text);
  await turn.change((context) =>
    addToInbox(context, {
      kind: "stalled",
      subject: `tools:${member}`,
      member,
      summary: text,
      detail: { about: "warning" },
    }),
  );
}

export async function runCli(name: CodingAgentName, assignment: Assignment): Promise<string> {
  const { turn, instructions, prompt, session } = assignment;
  const { home } = turn.runtime.settings;
  const workspace = workspaceOf(turn);
  await mkdir(turnFolders(home), { recursive: true, mode: 0o700 });
  const privateFolder = await mkdtemp(join(turnFolders(home), `${name}-`));
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "troupe-job-")));
  const root = workspace?.root ?? (await emptyFolder(turn));

  const stop = new AbortController();
  const signal = AbortSignal.any([turn.signal, stop.signal]);
  const recorder = new CliRunRecorder(assignment, (reason) => stop.abort(reason));
  let lent: ReturnType<typeof serveTurnTools> | undefined;
  const run: CliRun = {
    ...assignment,
    place: { turn, root, home: await realpath(home) },
    canEdit: workspace !== undefined && turn.input.member.permission !== "safe",
    privateFolder,
    scratch,
    signal,
    recorder,
    serveTools(hidden) {
      lent = serveTurnTools(assignment, recorder, signal, hidden);
      return lent;
    },
    instructedPrompt() {
      if (session?.instructed === digest(instructions)) return prompt;
      return `${session ? "These instructions replace any earlier ones.\n\n" : ""}${instructions}\n\n---\n\n${prompt}`;
    },
  };

  try {
    const text = await (await agents[name]())(run);
    if (assignment.tools.length > 0 && !lent?.wasListed()) await reportNoTools(turn);
    recorder.recordInstructions(digest(instructions));
    return text;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    stop.abort(new Error("the job has ended"));
    await lent?.takeBack();
    await recorder.close();
    for (const folder of [privateFolder, scratch, ...(workspace ? [] : [root])])
      await rm(folder, { recursive: true, force: true });
  }
}
