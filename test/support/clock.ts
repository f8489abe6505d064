import ms from "ms";

/** Time that moves only when a test moves it. */
export function testClock() {
  let now = Date.parse("2030-01-15T09:00:00Z");
  let slept = 0;
  const timers = new Set();
  const fire = () => {
    for (const timer of timers) if (timer.time <= now && timers.delete(timer)) timer.callback();
  };
  return {
    now: () => now,
    slept: () => slept,
    at(time, callback) {
      const timer = { time, callback };
      timers.add(timer);
      if (time <= now) setImmediate(fire);
      return () => timers.delete(timer);
    },
    advance(duration) {
      now += ms(duration);
      fire();
    },
    /** The machine sleeps for this long, and wakes. */
    sleep(duration) {
      slept += ms(duration);
      this.advance(duration);
    },
  };
}
