import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { constants } from "node:os";

// Runs inside the Linux sandbox, whose loopback is its own. It listens there on each of the gateway's ports, relays to
// the gateway's Unix sockets, and only then starts the command.

const [folder, ports = "", command = "", ...args] = process.argv.slice(2);

for (const port of ports.split(",")) {
  for (const host of ["127.0.0.1", "::1"]) {
    const relay = createServer({ allowHalfOpen: true }, (inside) => {
      const outside = connect({ path: `${folder}/${port}`, allowHalfOpen: true });
      inside.on("error", () => outside.destroy());
      outside.on("error", () => inside.destroy());
      inside.pipe(outside).pipe(inside);
    });
    await once(relay.listen({ host, port: Number(port) }), "listening").catch((error) => {
      // Not every machine has IPv6.
      if (host !== "::1") console.error(`The sandbox cannot open localhost:${port}: ${error.message}`);
    });
  }
}

spawn(command, args, { stdio: "inherit" }).on("exit", (code, signal) =>
  process.exit(code ?? 128 + constants.signals[signal ?? "SIGKILL"]),
);
