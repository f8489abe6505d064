import { type Clock, HOUR, systemClock } from "./core/clock.ts";
import { Refusal } from "./core/errors.ts";
import { announceHost, type Environment, ownerToken } from "./core/home.ts";
import { isMinted } from "./core/id.ts";
import { createLog } from "./core/log.ts";
import { Semaphore } from "./core/semaphore.ts";
import type { Settings } from "./core/settings.ts";
import { readSettings } from "./core/settings.ts";
import { signInPath } from "./domain/access/browser-keys.ts";
import { hostTransaction } from "./domain/kernel/context.ts";
import { ForgePoller } from "./runtime/forges/poller.ts";
import { ClusterMembership } from "./runtime/scheduling/cluster-membership.ts";
import { Dispatcher } from "./runtime/scheduling/dispatcher.ts";
import type { Tasks } from "./runtime/scheduling/job-runner.ts";
import { JobRunner } from "./runtime/scheduling/job-runner.ts";
import { createMetrics } from "./runtime/telemetry/metrics.ts";
import { startTracing } from "./runtime/telemetry/traces.ts";
import { runHostModelCall } from "./runtime/turns/host-model-call.ts";
import type { Runtime } from "./runtime/turns/turn.ts";
import { prune } from "./store/retention.ts";
import { openStore } from "./store/store.ts";
import { createApp } from "./surfaces/http/app.ts";
import { listen } from "./surfaces/http/server.ts";

interface HostOptions {
  env: Environment;
  port: number;
  hostname: string;
  clock?: Clock;
}

export interface Host {
  url: string;
  settings: Settings;
  /** A link that signs one browser in as the owner, and `then` opens that team's page. */
  signInLink(then?: string): Promise<string>;
  /** Takes no more work, lets running turns finish for a while, and hands the rest over. */
  stop(): Promise<void>;
}

/** What takes each part down again. The last part to start is the first to stop. */
type Undo = (() => unknown)[];

async function makeRuntime(settings: Settings, clock: Clock, { hostname, port }: HostOptions, undo: Undo) {
  const log = createLog(settings);
  // Nobody may be there to start a host again, so a promise that a library has dropped must not end it.
  const onRejection = (err: unknown) => log.error({ err }, "unhandled rejection");
  process.on("unhandledRejection", onRejection);
  undo.push(() => process.off("unhandledRejection", onRejection));
  const store = await openStore({
    ...settings,
    asHost: true,
    onError: (err) => log.error({ err }, "could not read new events"),
  });
  undo.push(() => store.close());
  // The port comes first, so that a host which cannot have it changes nothing.
  const server = await listen(hostname, port);
  undo.push(() => server.close());
  const tracing = settings.tracesUrl ? await startTracing(settings.tracesUrl, settings.env) : undefined;
  undo.push(() => tracing?.stop());

  const runtime: Runtime = {
    store,
    clock,
    settings,
    log,
    url: server.url,
    slots: { turns: new Semaphore(settings.concurrency), clis: new Semaphore(settings.cliConcurrency) },
    turnTools: new Map(),
    metrics: createMetrics(store),
    tracer: tracing?.tracer,
    isDraining: false,
    callHostModel: (modelCall, signal) => runHostModelCall(runtime, modelCall, signal),
  };
  return { runtime, server };
}

async function startWork(runtime: Runtime, undo: Undo): Promise<void> {
  const { store, settings, clock } = runtime;
  const jobs = new JobRunner(runtime);
  const dispatcher = new Dispatcher(runtime, jobs);
  const membership = new ClusterMembership(runtime, jobs);
  const tasks: Tasks = {
    tend: ({ teamId }) => dispatcher.reconcile(teamId),
    offer: (offer) => dispatcher.reconcile(offer.teamId, offer),
    async prune() {
      if (settings.retention !== "off") await prune(store.db, clock.now() - settings.retention);
      await store.cluster?.dropSpentJobs(store.db);
      return (Math.floor(clock.now() / HOUR) + 1) * HOUR;
    },
  };

  if (settings.embeddingModel) {
    const embedder = await (await import("./runtime/models/embedder.ts")).startEmbedder(
      runtime,
      settings.embeddingModel,
    );
    undo.push(embedder.stop);
    runtime.embedQuery = embedder.embedQuery;
    membership.runAsLeader("embedding", embedder.setLeading);
  }

  undo.push(
    () => dispatcher.stop(),
    () => membership.leave(),
    () => Promise.all([jobs.stop(), dispatcher.drain(settings.drainTimeout)]),
  );
  await membership.join();

  if (settings.telegram.token) {
    const bot = (await import("./surfaces/telegram/bot.ts")).telegramBot(runtime, settings.telegram.token);
    undo.push(bot.stop);
    tasks.telegram = bot.sendNext;
    membership.runAsLeader("telegram", bot.setLeading);
  }
  const forges = new ForgePoller(runtime);
  undo.push(() => forges.stop());
  await jobs.start(tasks);
  undo.push(store.beforeEachCommit((transaction) => dispatcher.reconcileWithin(transaction)));
  await forges.start();
  await membership.claimLeadership();
}

/** Makes the parts and joins them. If one cannot start, those before it are taken down again. */
export async function startHost(options: HostOptions): Promise<Host> {
  const { env, hostname, clock = systemClock } = options;
  const settings = readSettings(env);
  if (isMinted(ownerToken(env)))
    throw new Refusal("invalid", "TROUPE_TOKEN holds a member's or viewer's token, not the owner's.");

  const undo: Undo = [];
  async function stop() {
    for (const step of undo.splice(0).reverse()) await step();
  }

  try {
    const { runtime, server } = await makeRuntime(settings, clock, options, undo);
    let retract = () => {};
    undo.push(() => retract());
    await startWork(runtime, undo);
    server.serve(createApp(runtime, { ownerToken: ownerToken(env), hostname }));
    retract = announceHost(settings.home, server.url);
    return {
      url: server.url,
      settings,
      stop,
      signInLink: async (then) => server.url + (await hostTransaction(runtime, (context) => signInPath(context, then))),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
