const GATHER_MS = 100;

/** Runs work after a short wait, once for however many calls came meanwhile, and never twice at a time. */
export function gathered(work: () => Promise<unknown>): () => void {
  let [isWanted, isRunning] = [false, false];
  async function run() {
    isRunning = true;
    while (isWanted) {
      await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
      isWanted = false;
      await work().catch(() => {});
    }
    isRunning = false;
  }
  return () => {
    isWanted = true;
    if (!isRunning) void run();
  };
}
