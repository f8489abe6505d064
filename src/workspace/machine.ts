import type { Clock } from "../core/clock.ts";
import type { Settings } from "../core/settings.ts";

/** What is needed to start any process: the host's settings, a clock for its deadline, and a way to cancel it. */
export interface Machine {
  settings: Settings;
  clock: Clock;
  signal?: AbortSignal | undefined;
}
