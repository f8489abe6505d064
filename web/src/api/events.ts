import { useEffect, useEffectEvent } from "react";
import type { StreamedEvent } from "../../../src/domain/event-stream.ts";

type Signal = StreamedEvent | { type: "online" | "offline"; teamId?: null; data?: undefined };

const RETRY_MS = 1000;
const listeners = new Set<(signal: Signal) => void>();

export function listen(listener: (signal: Signal) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function useSignals(listener: (signal: Signal) => void): void {
  const onSignal = useEffectEvent(listener);
  useEffect(() => listen((signal) => onSignal(signal)), []);
}

/** Resolves when it is told to stop. Nothing is replayed: after `online`, everything on screen is read again. */
async function stream(emit: (signal: Signal) => void, stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    const source = new EventSource("/api/events");
    source.onopen = () => emit({ type: "online" });
    source.onmessage = ({ data }) => emit(JSON.parse(data));
    await new Promise((resolve) => {
      source.onerror = resolve;
      stop.onabort = resolve;
    });
    source.close();
    if (stop.aborted) return;
    emit({ type: "offline" });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** A browser gives a host six connections, so one tab holds the stream and passes it on. Returns the function that stops. */
export function connect(): () => void {
  const stop = new AbortController();
  const tabs = new BroadcastChannel("troupe-events");
  const tell = (signal: Signal) => {
    for (const listener of listeners) listener(signal);
  };
  tabs.onmessage = ({ data }) => tell(data);
  if (isSecureContext) {
    const tellEveryTab = (signal: Signal) => {
      tell(signal);
      tabs.postMessage(signal);
    };
    const lead = () => stream(tellEveryTab, stop.signal);
    navigator.locks.request("troupe-events", { signal: stop.signal }, lead).catch(() => {});
  } else void stream(tell, stop.signal);
  return () => {
    stop.abort();
    tabs.close();
  };
}
