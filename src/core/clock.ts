export interface Clock {
  now(): number;
  /** Calls back once `time` has come. Returns a function that cancels. */
  at(time: number, callback: () => void): () => void;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const systemClock: Clock = {
  now: Date.now,
  at(time, callback) {
    // Timers stand still while a laptop sleeps, so a long wait looks at the wall clock again every minute.
    const arm = () => setTimeout(check, Math.min(Math.max(time - Date.now(), 0), MINUTE));
    const check = () => {
      if (Date.now() >= time) callback();
      else timer = arm();
    };
    let timer = arm();
    return () => clearTimeout(timer);
  },
};

/** Resolves at that time, or as soon as the signal is aborted. */
export function sleepUntil(clock: Clock, time: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      cancel();
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.at(time, wake);
    signal.addEventListener("abort", wake);
    if (signal.aborted) wake();
  });
}

export const iso = (time: number) => new Date(time).toISOString();
export const isoOrNull = (time: number | null) => (time === null ? null : iso(time));
