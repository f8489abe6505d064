import { pino } from "pino";
import { type Clock, systemClock } from "./core/clock.ts";
import { Refusal } from "./core/errors.ts";
import { announceHost, type Environment, ownerToken } from "./core/home.ts";
import { isMinted } from "./core/id.ts";
import { readSettings, type Settings } from "./core/settings.ts";
import { Slots } from "./core/slots.ts";
import { signInPath } from "./domain/access/browser-keys.ts";
import { inHost } from "./domain/scope.ts";
import { Dispatcher } from "./runtime/dispatcher.ts";
import { runErrand } from "./runtime/errand.ts";
import { commandRunner } from "./runtime/processes/shell.ts";
import type { Runtime } from "./runtime/turn.ts";
import { openStore } from "./store/store.ts";
import { createApp } from "./surfaces/http/app.ts";
import { listen } from "./surfaces/http/server.ts";

export interface HostOptions {
  env: Environment;
  port: number;
  hostname: string;
  clock?: Clock;
}

export interface Host {
  url: string;
  settings: Settings;
  /** A link that signs one browser in as the owner. */
  signInLink(): Promise<string>;
  stop(): Promise<void>;
}

/** Makes the parts and joins them. If one cannot start, those before it are taken down again. */
export async function startHost({ env, port, hostname, clock = systemClock }: HostOptions): Promise<Host> {
  const settings = readSettings(env);
  if (isMinted(ownerToken(env)))
    throw new Refusal("invalid", "TROUPE_TOKEN holds a member's or viewer's token, not the owner's.");
  const log = pino({ level: settings.logLevel, base: undefined }, process.stderr);
  const undo: (() => unknown)[] = [];
  async function stop() {
    for (const step of undo.splice(0).reverse()) await step();
  }

  try {
    const onError = (err: unknown) => log.error({ err }, "the store reported an error");
    const store = await openStore({ ...settings, asHost: true, onError });
    undo.push(() => store.close());

    // The port comes first, so that a host which cannot have it changes nothing.
    const server = await listen(hostname, port);
    undo.push(() => server.close());
    const slots = { turns: new Slots(settings.concurrency), clis: new Slots(settings.cliConcurrency) };
    const runtime: Runtime = {
      store,
      clock,
      settings,
      log,
      slots,
      url: server.url,
      lentTools: new Map(),
      runCommand: commandRunner(settings, clock),
    };
    runtime.consult = (errand, signal) => runErrand(runtime, errand, signal);
    if (settings.embeddingModel) {
      const { startEmbedder } = await import("./runtime/embedder.ts");
      const embedder = await startEmbedder(runtime, settings.embeddingModel);
      undo.push(embedder.stop);
      runtime.embedQuery = embedder.embedQuery;
    }
    const dispatcher = new Dispatcher(runtime);
    undo.push(() => dispatcher.stop());
    await dispatcher.start();
    if (settings.telegram.token) {
      const stopping = new AbortController();
      const running = (await import("./surfaces/telegram/bot.ts")).runBot(
        runtime,
        settings.telegram.token,
        stopping.signal,
      );
      undo.push(
        () => running,
        () => stopping.abort(),
      );
    }
    server.serve(createApp(runtime, { ownerToken: ownerToken(env), hostname }));
    undo.push(announceHost(settings.home, server.url));
    return {
      url: server.url,
      settings,
      stop,
      signInLink: async () => server.url + (await inHost(runtime, signInPath)),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
