import { version } from "../../../core/package.ts";
import { checkVersion, startCli } from "./cli-process.ts";
import { Follower, type Incoming } from "./codex-follower.ts";
import { connectRpc, RpcError } from "./codex-rpc.ts";
import { PERMISSIONS, threadSettings } from "./codex-settings.ts";
import { type CliRun, type CodingAgent, ConversationGone } from "./coding-agent.ts";
import { type Cli, diagnose, loggedOut, tooOld } from "./diagnosis.ts";
import { releases } from "./releases.ts";

const cli: Cli = { title: "Codex", setting: "TROUPE_CODEX_BIN", login: "Run `codex login`" };

interface Thread {
  thread: { id: string };
  model: string;
  modelProvider: string;
  activePermissionProfile?: { id: string } | null;
}

async function converse(run: CliRun, rpc: ReturnType<typeof connectRpc>, follower: Follower): Promise<string> {
  const { session, recorder } = run;
  await rpc.request("initialize", { clientInfo: { name: "troupe", version }, capabilities: { experimentalApi: true } });
  rpc.notify("initialized");
  // Logged out, it would retry for minutes before saying so.
  const login = await rpc.request<{ account: unknown; requiresOpenaiAuth: boolean }>("account/read", {});
  if (login.requiresOpenaiAuth && !login.account) throw loggedOut(cli, "there is no account.");

  const { config } = await rpc.request<{ config: { mcp_servers?: object } }>("config/read", {});
  const settings = await threadSettings(run, Object.keys(config.mcp_servers ?? {}));
  const thread = session
    ? await rpc
        .request<Thread>("thread/resume", { ...settings, threadId: session.id, excludeTurns: true })
        .catch((error) => {
          throw /no rollout found|thread not found|invalid (thread|session) id/i.test(error.message)
            ? new ConversationGone()
            : error;
        })
    : await rpc.request<Thread>("thread/start", settings);
  if (thread.activePermissionProfile?.id !== PERMISSIONS)
    throw tooOld(cli, "It did not take the permissions that confine it.");
  recorder.recordStart(thread.thread.id, run.place.root);
  follower.model = `${thread.modelProvider === "openai" ? "openai" : "compatible"}/${thread.model}`;

  // A resumed thread ignores changed developer instructions.
  const text = session ? run.instructedPrompt() : run.prompt;
  const { id: threadId } = thread.thread;
  const { turn } = await rpc.request<{ turn: { id: string } }>("turn/start", {
    threadId,
    input: [{ type: "text", text }],
  });
  recorder.onFinish = () => rpc.request("turn/interrupt", { threadId, turnId: turn.id });
  const failed = await Promise.race([follower.completed, rpc.closed]);
  if (failed !== undefined && !recorder.isFinished) throw new RpcError(failed);
  return follower.reply;
}

export const codex: CodingAgent = async (run) => {
  const { settings, clock } = run.turn.runtime;
  await checkVersion(run, cli, settings.codexBin, releases.codex);
  const child = startCli(run, [settings.codexBin, "app-server"]);
  const follower = new Follower(run);
  try {
    return await converse(
      run,
      connectRpc<Incoming>(child, (message) => follower.receive(message)),
      follower,
    ).finally(() => child.finish());
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    const { exitCode, stderr } = await child.finish();
    throw diagnose(
      cli,
      settings.codexBin,
      { message: error.message || stderr, exitCode, resetsAt: follower.resetsAt },
      clock.now(),
    );
  }
};
