// Runs the host and the page from the source, on a state folder of their own. Both reload on a change.

import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { createServer } from "vite";

const PORT = Number(process.env.PORT ?? 7410);
const env = { TROUPE_HOME: resolve(".dev/state"), TROUPE_DRAIN_TIMEOUT: "0" };
const ended = new AbortController();
const options = { preferLocal: true, reject: false, cancelSignal: ended.signal, buffer: false };

function follow(child, cue) {
  const lines = createInterface(child.stdout).on("line", console.log);
  child.stderr.pipe(process.stderr);
  return new Promise((found) => lines.on("line", (line) => cue.test(line) && found()));
}

await follow(execa("tsc", ["--watch", "--preserveWatchOutput"], options), /Watching for file changes/);
const serve = [
  "--watch",
  "--watch-preserve-output",
  "dist/main.js",
  "serve",
  "--no-open",
  "--port",
  String(PORT + 1000),
];
await follow(execa(process.execPath, serve, { ...options, env }), /serving on/);

// The Host header is passed on as it is, so the host sees the page's own origin.
const proxy = { "/api": { target: `http://127.0.0.1:${PORT + 1000}`, changeOrigin: false } };
const page = await createServer({ root: "web", server: { host: "127.0.0.1", port: PORT, strictPort: true, proxy } });
await page.listen();
const { stdout: link } = await execa(process.execPath, ["dist/main.js", "open", "--print"], { env });
console.log(
  `\nThe page: ${Object.assign(new URL(link), { port: PORT })}\nThe CLI:  TROUPE_HOME=.dev/state node dist/main.js`,
);

await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
ended.abort();
await page.close();
