export interface Clock {
  now(): number;
  /** Calls back once `time` has come. Returns a function that cancels. */
  at(time: number, callback: () => void): () => void;
  /** A running total of the time for which this process did not run, because the machine slept or it was suspended. */
  slept?(): number;
}

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A pulse that comes this much later than the last means that the process was not running in between. */
const SLEEP_GAP = 3 * SECOND;
const pulse = { last: 0, slept: 0 };

function takePulse(): number {
  const now = Date.now();
  if (pulse.last === 0) setInterval(takePulse, SECOND).unref();
  else if (now - pulse.last > SLEEP_GAP) pulse.slept += now - pulse.last;
  pulse.last = now;
  return pulse.slept;
}

export const systemClock: Clock = {
  now: Date.now,
  slept: takePulse,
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

/** A reading that stands still while the machine sleeps. Only the difference between two readings has a meaning. */
export const awakeTime = (clock: Clock) => clock.now() - (clock.slept?.() ?? 0);

/** Calls back once the machine has been awake for this long. Returns a function that cancels. */
export function afterAwake(clock: Clock, duration: number, callback: () => void): () => void {
  const end = awakeTime(clock) + duration;
  const arm = () => clock.at(clock.now() + end - awakeTime(clock), check);
  const check = () => {
    if (awakeTime(clock) >= end) callback();
    else cancel = arm();
  };
  let cancel = arm();
  return () => cancel();
}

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
/** As a model is told a time. */
export const minuteInUtc = (time: number) => `${iso(time).slice(0, 16).replace("T", " ")} UTC`;

export const isoOrNull = (time: number | null) => (time === null ? null : iso(time));

/** Node can collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to, and it then never fires. */
export function withTimeout(signal: AbortSignal, duration: number): AbortSignal {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(new DOMException("The time ran out.", "TimeoutError")), duration).unref();
  return AbortSignal.any([signal, deadline.signal]);
}
