/**
 * A second signal is not caught, and so ends the process at once. While a child process runs, execa listens too, and ends the
 * process on any signal for which it finds no other listener.
 */
export const untilSignalled = () =>
  new Promise<void>((resolve) => {
    // A write past the limit on file size raises this, and must fail as one to a full disk does.
    process.on("SIGXFSZ", () => {});
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, function stop() {
        // With `once`, this listener would be gone by the time that execa's looks.
        process.nextTick(() => process.off(signal, stop));
        resolve();
      });
    }
  });
